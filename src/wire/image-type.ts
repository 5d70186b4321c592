/** The formats that model APIs take, by how they start: https://mimesniff.spec.whatwg.org/#matching-an-image-type-pattern */
const SIGNATURES: Record<string, RegExp> = {
  "image/png": /^\x89PNG/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

export function isModelImageType(mediaType: string): boolean {
  return Object.hasOwn(SIGNATURES, mediaType);
}

/** The type of an image that a model can be shown. Undefined for any other bytes. */
export function imageTypeOf(bytes: Uint8Array): string | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 12));
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(head))?.[0];
}
