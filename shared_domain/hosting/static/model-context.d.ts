// The parts of WebMCP that Root uses. TypeScript's DOM library does not have them yet.

interface ToolDeclaration {
  name: string;
  title?: string | null;
  description: string;
  inputSchema: object | string;
  annotations?: Record<string, boolean>;
}

interface DiscoveredTool extends ToolDeclaration {
  origin: string;
  window?: Window;
  source?: Window;
}

interface ModelContext extends EventTarget {
  registerTool(
    tool: ToolDeclaration & { execute: (input: any) => Promise<unknown> },
    options?: { signal?: AbortSignal; exposedTo?: string[] },
  ): Promise<void>;
  getTools?(options: { fromOrigins: string[] }): Promise<DiscoveredTool[]>;
  executeTool?(tool: DiscoveredTool, input: object, options?: { signal?: AbortSignal }): Promise<string>;
}

interface Document {
  modelContext?: ModelContext;
}
