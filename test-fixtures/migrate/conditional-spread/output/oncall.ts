import OpenAI from 'openai'

type Engineer = { handle: string, canDeploy: boolean }

const openai = new OpenAI()

const SERVICE_STATUS_TOOL = {
  type: 'function',
  function: {
    name: 'service_status',
    description: 'Show the state of a service.',
    parameters: { type: 'object', properties: { service: { type: 'string' } } }
  }
} satisfies OpenAI.ChatCompletionTool

const ROLLBACK_TOOL = {
  type: 'function' as const,
  function: {
    name: 'rollback',
    description: 'Roll a service back to its previous release.',
    parameters: { type: 'object', properties: { service: { type: 'string' } }, required: ['service'] }
  }
} satisfies OpenAI.ChatCompletionTool

const TAIL_LOG_TOOL = {
  type: 'function',
  function: {
    name: 'tail_log',
    description: 'Read the last lines of a log.',
    parameters: { type: 'object', properties: { lines: { type: 'integer' } } }
  }
} satisfies OpenAI.ChatCompletionTool

// Order is part of the prompt cache's key: add new tools at the end.
const TOOL_ORDER = ['service_status', 'rollback', 'tail_log'] as const

/** Lists the tools that are present, in the given order. */
function inOrder<Name extends string, T>(
  order: readonly Name[],
  tools: { [Key in Name]?: T }
): T[] {
  const names = order.filter((name) => name in tools)
  return names.map((name) => tools[name] as T)
}

export async function assist (engineer: Engineer, content: string) {
  const { choices } = await openai.chat.completions.create({
    model: 'gpt-5.6-sol',
    messages: [{ role: 'user', name: engineer.handle, content }],
    tools: inOrder(TOOL_ORDER, {
      service_status: SERVICE_STATUS_TOOL,
      // Never offer this to read-only accounts.
      ...(engineer.canDeploy ? { rollback: ROLLBACK_TOOL } : {}),
      tail_log: TAIL_LOG_TOOL
    })
  })
  return choices[0]?.message
}
