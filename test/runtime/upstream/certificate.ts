import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size =
    length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), content]);
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);

/** A fresh self-signed certificate for 127.0.0.1, so that no private key is kept in the repository. */
export function selfSignedCertificate(): { key: string; cert: string } {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const ecdsaWithSha256 = sequence(hex("06082a8648ce3d040302"));
  const name = sequence(der(0x31, sequence(hex("0603550403"), der(0x0c, Buffer.from("test")))));
  const validity = sequence(
    der(0x17, Buffer.from("200101000000Z")),
    der(0x18, Buffer.from("99991231235959Z")),
  );
  const loopback = sequence(hex("0603551d11"), der(0x04, sequence(der(0x87, hex("7f000001")))));
  const versionAndSerial = hex("a003020102020101");
  const spki = publicKey.export({ type: "spki", format: "der" });
  const body = sequence(
    versionAndSerial,
    ecdsaWithSha256,
    name,
    validity,
    name,
    spki,
    der(0xa3, sequence(loopback)),
  );
  const signed = sequence(
    body,
    ecdsaWithSha256,
    der(0x03, hex("00"), sign("sha256", body, privateKey)),
  );
  return {
    key: privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
    cert: new X509Certificate(signed).toString(),
  };
}
