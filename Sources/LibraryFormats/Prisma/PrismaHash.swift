import FieldCrypto
import Primitives

/// What `@encryption:hash` stores by default: SHA-256 of the text and then a salt, in hex. Its steps are JavaScript's.
final class PrismaHash: ValueIndex {
  private let digest: Digest
  private let lowercases: Bool
  private let trims: Bool
  private let salt: ArraySlice<UInt8>

  init(normalize: [BlindIndex.Normalization], salt: String) throws {
    digest = try Digest()
    lowercases = normalize.contains(.lowercase) || normalize.contains(.casefold)
    trims = normalize.contains(.trim)
    self.salt = ArraySlice(salt.utf8)
  }

  func index(of plaintext: ArraySlice<UInt8>, into text: inout [UInt8]) throws {
    var scalars = Array(String(decoding: plaintext, as: UTF8.self).unicodeScalars)[...]
    while trims, scalars.first.map(Self.isSpace) == true { scalars.removeFirst() }
    while trims, scalars.last.map(Self.isSpace) == true { scalars.removeLast() }
    let normalized = scalars.indices.map { lowercases ? Self.lowercase(at: $0, in: scalars) : String(scalars[$0]) }
    try digest.update(ArraySlice(normalized.joined().utf8))
    try digest.update(salt)
    Hex.append(try digest.finish(), to: &text)
  }

  private static func isSpace(_ scalar: Unicode.Scalar) -> Bool {
    scalar == "\u{FEFF}" || (scalar.properties.isWhitespace && scalar != "\u{85}")
  }

  /// A Σ that ends a word has a lower case of its own.
  private static func lowercase(at index: Int, in scalars: ArraySlice<Unicode.Scalar>) -> String {
    guard scalars[index] == "Σ" else { return scalars[index].properties.lowercaseMapping }
    let before = scalars[..<index].last { !$0.properties.isCaseIgnorable }
    let after = scalars[(index + 1)...].first { !$0.properties.isCaseIgnorable }
    return before?.properties.isCased == true && after?.properties.isCased != true ? "ς" : "σ"
  }
}
