/** Its URL, or its bytes. */
export type WasmSource = URL | string | BufferSource;

export async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (!(typeof source === 'string' || source instanceof URL)) return WebAssembly.compile(source);
  // Asked for in this way, Node's files are no import for a bundler to trip on.
  if (String(source).startsWith('file:'))
    return WebAssembly.compile(process.getBuiltinModule('node:fs').readFileSync(new URL(source)));
  const response = await fetch(source);
  if (!response.ok) throw new Error(`Cannot load ${source}: the server answered ${response.status}.`);
  return WebAssembly.compile(await response.arrayBuffer());
}
