/** The buffers and images that a glTF or GLB keeps in other files, as paths from its folder. Any other file has none. */
export async function partsOf(file: Blob): Promise<string[]> {
  const head = await file.slice(0, 20).arrayBuffer();
  const start = new TextDecoder().decode(head);
  if (!/^(glTF|\s*(\{|$))/.test(start)) return [];
  try {
    const json = start.startsWith('glTF')
      ? file.slice(20, 20 + new DataView(head).getUint32(12, true))
      : file;
    const { buffers = [], images = [] } = JSON.parse(await json.text()) as Record<string, { uri?: string }[]>;
    const uris = [...buffers, ...images].flatMap(({ uri }) => uri ?? []);
    return [...new Set(uris.filter((uri) => !/^[a-z][\w+.-]+:/i.test(uri)).map(pathOf))];
  } catch {
    // The tool says what is wrong with it.
    return [];
  }
}

/** Some exporters leave a `%` unescaped. */
export function pathOf(uri: string): string {
  const path = uri.replaceAll('\\', '/');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
