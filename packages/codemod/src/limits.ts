/** The most tools in a file, or entries in a list, that the codemod migrates. Its time grows faster than linearly. */
export const MAX_TOOLS = 500;
