/** A whole number that would be printed with other digits once it had been parsed. */
export function losesDigits(literal: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(literal) && String(Number(literal)) !== literal;
}
