/** Endpoints whose bodies resemble a prompt, but which use no cache. */
const UNCACHED_ENDPOINT = /\/(?:embeddings|moderations|speech|count[_-]tokens|input_tokens)$|:countTokens$/;

export interface Endpoint {
  usesCache: boolean;
  /** The model in the URL's path, as Gemini and Bedrock have it. */
  model: string | undefined;
  /** Gemini can stream under the content type `application/json`. */
  isStreaming: boolean;
}

/** Reads only the path of `url`, since the query can hold an API key. */
export function parseEndpoint(url: string): Endpoint {
  const path = url.split(/[?#]/, 1)[0] ?? "";
  const [third, second, last = ""] = ["", "", ...path.split("/")].slice(-3);
  const isModelDirectory = (name: string | undefined): boolean => name === "model" || name === "models";
  const model = isModelDirectory(second)
    ? /^(.+):[a-z]+$/i.exec(last)?.[1]
    : isModelDirectory(third)
      ? second
      : undefined;
  return {
    usesCache: !UNCACHED_ENDPOINT.test(path),
    model: model?.replace(/%[2-7][\da-f]/gi, decodeURIComponent),
    isStreaming: last.endsWith(":streamGenerateContent"),
  };
}
