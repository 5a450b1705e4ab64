// Opens and seals migrator's envelopes under the key in MIGRATOR_KEY. docs/formats.md is their specification.
//
// `unseal` opens any type, binding and padding. It returns a value that is not encrypted as it is, and fails on one
// that only looks encrypted. For a field with `paths`, pass it each selected member of the document.
// `seal` writes text; give it `pad` where the policy has one (32 for `true`).
//
// `field` is the context, as in "customers.email", or null for `bind: none`. `row` has the values of the row's key, for
// `bind: row`. The cipher gets the associated data that these imply, and not the envelope's, so a moved value fails.
// An integer that is too large for a number comes back as a BigInt.

import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const writtenKey = process.env.MIGRATOR_KEY.trim();
const key = Buffer.from(writtenKey, writtenKey.length === 64 ? "hex" : "base64");
const kid = Buffer.from(hkdfSync("sha256", key, "", "migrator key id", 8)).toString("hex");
const marks = new RegExp(`AES-GCM-256|${kid}|^\\{"v":1,"alg":"A`);
const utf8 = (bytes) => new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
const types = {
  text: utf8,
  int: (bytes) => (Number.isSafeInteger(Number(utf8(bytes))) ? Number : BigInt)(utf8(bytes)),
  real: (bytes) => Number(utf8(bytes).replace(/inf$/i, "Infinity")),
  blob: (bytes) => bytes,
  json: (bytes) => JSON.parse(utf8(bytes)),
};

function binding(field, type, row) {
  if (field === null) return Buffer.from(type.endsWith("+pad") ? type : "");
  return Buffer.from([field, type, ...row].join("\0"));
}

export function unseal(stored, field, row = []) {
  let text = stored instanceof Uint8Array ? Buffer.from(stored).toString() : stored;
  if (typeof text === "object") text = JSON.stringify(text);
  if (typeof text !== "string" || !marks.test(text)) return stored;
  const envelope = JSON.parse(text);
  const type = envelope.t ?? "text";
  const isPadded = type.endsWith("+pad");
  const algorithm = isPadded ? "AES-GCM-256-PAD" : "AES-GCM-256";
  if (envelope.v !== 1 || envelope.alg !== algorithm || (envelope.kid ?? kid) !== kid) {
    throw new Error("not an envelope under this key");
  }
  const [iv, ct, tag] = ["iv", "ct", "tag"].map((name) => Buffer.from(envelope[name], "base64url"));
  const cipher = createDecipheriv("aes-256-gcm", key, iv, { authTagLength: 16 });
  cipher.setAAD(binding(field, type, row)).setAuthTag(tag);
  const value = Buffer.concat([cipher.update(ct), cipher.final()]);
  const end = isPadded ? value.findLastIndex((byte) => byte !== 0) : value.length;
  if (isPadded && value[end] !== 0x80) throw new Error("bad padding");
  return types[type.replace(/\+pad$/, "")](value.subarray(0, end));
}

export function seal(text, field, row = [], pad = 0) {
  if (text === null) return null;
  let value = Buffer.from(text);
  const envelope = { v: 1, alg: "AES-GCM-256", kid };
  if (pad) {
    value = Buffer.concat([value, Buffer.of(0x80), Buffer.alloc(pad - 1 - (value.length % pad))]);
    Object.assign(envelope, { alg: "AES-GCM-256-PAD", t: "text+pad" });
  }
  const [iv, aad] = [randomBytes(12), binding(field, envelope.t ?? "text", row)];
  const cipher = createCipheriv("aes-256-gcm", key, iv).setAAD(aad);
  const ct = Buffer.concat([cipher.update(value), cipher.final()]);
  const parts = { iv, ct, tag: cipher.getAuthTag(), ...(aad.length ? { aad } : {}) };
  for (const [name, part] of Object.entries(parts)) envelope[name] = part.toString("base64url");
  return JSON.stringify(envelope);
}
