// Values that let their holder in, and the hashes that do not.
extension SampledText {
  private static let tokenPrefixes = [
    "sk_live_", "sk_test_", "rk_live_", "whsec_", "sk-", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-",
    "xoxb-", "xoxp-", "xapp-", "AKIA", "AIza", "ya29.", "SG.", "shpat_", "npm_", "pypi-", "nsec1", "AGE-SECRET-KEY-",
    "ExponentPushToken[",
  ]
  private static let hashPrefixes = [
    "$2a$", "$2b$", "$2y$", "$argon2", "argon2$", "$scrypt$", "scrypt:", "scrypt$", "$pbkdf2", "pbkdf2_", "pbkdf2:",
    "bcrypt$", "bcrypt_sha256$", "$1$", "$5$", "$6$", "$y$", "$P$", "$S$", "SCRAM-SHA-", "{SSHA", "{bcrypt}", "AQAAAA",
  ]
  /// An address with one of these in it is one to post to, and its random part is all that guards it.
  private static let hookMarks = [
    "hook", "api.telegram.org/bot", "fcm.googleapis.com/", "push.services.mozilla.com/", "push.apple.com/",
    "notify.windows.com/", "logic.azure.com",
  ]
  private static let secretParameters = ["token=", "key=", "secret=", "password=", "pwd=", "sig=", "auth="]
  private static let plainSchemes = Vocabulary.set(
    "http https ws wss ftp file s3 gs gid git ssh ipfs at mxc content res")

  /// Whether its format alone shows that it is one.
  var isCredential: Bool {
    isBearerToken || isSeed || isSecretLink || isBinaryPrivateKey || (starts(withOneOf: ["-----"]) && holdsPrivateKey)
  }

  var isBearerToken: Bool {
    guard bytes.count >= 20, !bytes.contains(32) else { return false }
    let isJWT = starts(withOneOf: ["eyJ"]) && bytes.count { $0 == UInt8(ascii: ".") } == 2
    return isJWT || (starts(withOneOf: Self.tokenPrefixes) && bytes.contains { $0.isDigit || $0.isCapital })
  }

  var holdsPrivateKey: Bool { bytes.contains(Array("PRIVATE KEY".utf8)) && bytes.contains(Array("-----BEGIN".utf8)) }

  /// Whether a generator has made it, and not a person: words and numbers seldom take turns so often.
  var isRandom: Bool {
    guard bytes.count >= 10 else { return false }
    if bytes.contains(where: { $0 < 9 || (14..<32).contains($0) }) { return true }
    guard bytes.allSatisfy({ $0 < 128 && $0.isWordByte(or: "+/=_-.:|~") }), !text.contains("://") else { return false }
    let turns = zip(bytes, bytes.dropFirst()).count { left, right in
      (left.isDigit && right.isLetter) || (left.isLetter && right.isDigit)
        || (left.isLetter && right.isLetter && left.isCapital != right.isCapital)
    }
    return turns >= 3 && turns * 7 >= bytes.count
  }

  /// A TypeID, such as `user_01h455vb4pex5vsknk084sn02q`, names a row in public. It starts with the time.
  var isTypeID: Bool {
    let id = bytes.suffix(26)
    return bytes.dropLast(26).last == UInt8(ascii: "_") && id.starts(with: "01".utf8)
      && id.allSatisfy { $0.isDigit || ($0.isLetter && !$0.isCapital) }
  }

  var isUUID: Bool {
    let digits = bytes.filter { $0 != UInt8(ascii: "-") }
    return digits.count == 32 && digits.allSatisfy { $0.isDigit || (97...102).contains($0 | 32) } && bytes.count == 36
  }

  var isLink: Bool { starts(withOneOf: ["https://", "http://"]) && !bytes.contains(32) }

  /// What a person is sent, and types in.
  var isShortCode: Bool {
    (4...24).contains(bytes.count) && bytes.allSatisfy { $0.isWordByte(or: "-:") } && bytes.contains(where: \.isDigit)
  }

  var isPasswordHash: Bool { bytes.count >= 26 && starts(withOneOf: Self.hashPrefixes) }

  /// A bare digest, or the mark of a locked account. Only in a column of passwords does that mean a hash.
  var mayBePasswordHash: Bool {
    let isHex = bytes.allSatisfy { $0.isDigit || (97...102).contains($0 | 32) }
    let isBase64 = bytes.last == UInt8(ascii: "=") && [28, 44, 88].contains(bytes.count)
    let isLocked = starts(withOneOf: ["!", "*"]) && [1, 41].contains(bytes.count)
    return isPasswordHash || isBase64 || isLocked || (isHex && [32, 40, 56, 64, 96, 128].contains(bytes.count))
  }

  /// The URLs in a text or a document.
  var links: [SampledText] {
    guard bytes.contains(Array("://".utf8)) else { return [] }
    return bytes.split { $0 <= 32 || #""'<>"#.utf8.contains($0) }.compactMap { SampledText($0) }
  }

  /// A URL with a password or a key in it, or that of a webhook.
  var isSecretLink: Bool {
    guard !bytes.contains(32), let scheme = bytes.firstRange(of: "://".utf8),
      bytes[..<scheme.lowerBound].allSatisfy({ $0.isWordByte(or: "+:-") })
    else { return false }
    let rest = bytes[scheme.upperBound...]
    let authority = rest.prefix { $0 != UInt8(ascii: "/") }
    if let at = authority.lastIndex(of: UInt8(ascii: "@")), authority[..<at].dropLast().contains(UInt8(ascii: ":")) {
      return true
    }
    let address = text
    // A notifier's own scheme has its credentials in place of a host.
    if !Self.plainSchemes.contains(String(address.prefix { $0 != ":" })) {
      if rest.split(whereSeparator: "/@:".utf8.contains).contains(where: { SampledText($0)?.isRandom == true }) {
        return true
      }
    } else if let at = authority.lastIndex(of: UInt8(ascii: "@")), SampledText(authority[..<at])?.isRandom == true {
      return true
    }
    if address.hasPrefix("otpauth://") || address.hasPrefix("https://hooks.") { return true }
    let query = address.drop { $0 != "?" }
    return (Self.hookMarks.contains { address.contains($0) } || Self.secretParameters.contains { query.contains($0) })
      && hasRandomPart
  }

  /// Of a URL, after its host.
  var hasRandomPart: Bool {
    bytes.split { "/?&=".utf8.contains($0) }.dropFirst(2).contains { SampledText($0)?.isRandom == true }
  }

  /// Base32, as authenticator apps take it.
  var isSeed: Bool {
    let seed = bytes.prefix { $0 != UInt8(ascii: "=") }
    return [16, 26, 32, 52, 64].contains(seed.count) && seed.allSatisfy { $0.isCapital || (50...55).contains($0) }
      && seed.contains(where: \.isDigit) && seed.contains { $0 > UInt8(ascii: "F") }
  }

  /// In DER, a private key opens with its version, and a public key or a certificate with another sequence.
  private var isBinaryPrivateKey: Bool {
    guard case let head = decodedStart, head.count >= 7, bytes.count >= 48, head[0] == 0x30 else { return false }
    let body = head.dropFirst(head[1] < 0x80 ? 2 : 2 + Int(head[1] & 0x7F))
    return body.starts(with: [2, 1, 0]) || body.starts(with: [2, 1, 1, 4])
  }
}
