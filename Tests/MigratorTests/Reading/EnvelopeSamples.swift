/// Stored values of every kind, made by Python's `cryptography`, with what a reader has to make of each.
enum EnvelopeSamples {
  /// The key whose bytes are all 0xfb, since its base64 and base64url differ.
  static let keySpellings = [
    String(repeating: "+/v7", count: 10) + "+/s=\n", String(repeating: "-_v7", count: 10) + "-_s",
    String(repeating: "fb", count: 32),
  ]

  /// The arguments are a JSON array. The result is JSON, or `raised`.
  static func make() throws -> [(arguments: String, result: String)] {
    try Subprocess.check([testSetting("MIGRATOR_TEST_PYTHON"), "-c", script]).split(separator: "\n").map {
      let parts = $0.split(separator: "\t").map(String.init)
      return (parts[0], parts[1])
    }
  }

  private static let script = #"""
    import base64, hmac, json, os
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    key = b"\xfb" * 32
    kid = hmac.digest(hmac.digest(b"", key, "sha256"), b"migrator key id\1", "sha256")[:8].hex()
    compact = lambda value: json.dumps(value, separators=(",", ":"))

    def envelope(value, kind="text", aad=b"t.c\0text"):
        iv = os.urandom(12)
        box = AESGCM(key).encrypt(iv, value, aad)
        parts = {"iv": iv, "ct": box[:-16], "tag": box[-16:]} | ({"aad": aad} if aad else {})
        members = {name: base64.urlsafe_b64encode(part).decode().rstrip("=") for name, part in parts.items()}
        alg = "AES-GCM-256-PAD" if "+" in kind else "AES-GCM-256"
        return {"v": 1, "alg": alg, "kid": kid} | members | ({} if kind == "text" else {"t": kind})

    def sample(result, stored, field="t.c", row=()):
        print(compact([stored, field, row]), result, sep="\t")

    values = [("text", b"", '""'), ("text", b"a\0", r'"a\u0000"'), ("int", b"-42", "-42"), ("real", b"1.5", "1.5"),
              ("int", b"9007199254740993", "9007199254740993"), ("blob", b"\xff\x80\0", "[255,128,0]"),
              ("json", b'{"a": [1]}', '{"a":[1]}')]
    for kind, value, result in values:
        for kind, value in [(kind, value), (kind + "+pad", (value + b"\x80").ljust(32, b"\0"))]:
            for field, row, aad in [("t.c", [], f"t.c\0{kind}"), ("t.c", [7, "eu"], f"t.c\0{kind}\0" + "7\0eu"),
                                    (None, [], kind if "+" in kind else "")]:
                stored = compact(envelope(value, kind, aad.encode()))
                sample(result, stored, field, row)
                sample("raised", stored, "t.other", row)

    good = envelope(b"hi")
    text = compact(good)
    sample('"hi"', json.dumps(dict(reversed(good.items())), indent=1))
    sample('"hi"', compact({name: member for name, member in good.items() if name != "kid"}))
    sample('"hi"', compact(good | {"tag": good["tag"] + "==", "extra": 1}))
    sample('"hi"', good)
    for plain in [None, 7, "", "hello", '{"v":1}', {"a": 1}]:
        sample(compact(plain), plain)
    for change in [{"v": 2}, {"alg": "other"}, {"kid": "0" * 16}, {"t": "int"}, {"ct": "AAA"}, {"alg": "AES-GCM-256-PAD"}]:
        sample("raised", compact(good | change))
    for damaged in ["deleted-" + text, text + "x", text[1:], text[30:], text[:15], text[:70], text.lower(), compact([good])]:
        sample("raised", damaged)
    sample("raised", compact(envelope(b"no marker\0", "text+pad", b"t.c\0text+pad")))
    """#
}
