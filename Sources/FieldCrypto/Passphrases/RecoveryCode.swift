import Primitives

/// A passphrase that is drawn at random, to be kept on paper: 28 characters of Crockford's base 32, which is 140 bits,
/// and 4 more as a checksum.
package struct RecoveryCode: Sendable {
  /// Why a text is not a code. No case holds any of the text.
  package enum Fault: Error, Equatable, CustomStringConvertible {
    case strangeCharacter
    case length(Int)
    case checksum

    package var description: String {
      switch self {
      case .strangeCharacter: "it has a character that no code has"
      case .length(let count): "it has \(count) letters and digits, and a code has \(RecoveryCode.length)"
      case .checksum: "its checksum does not match"
      }
    }
  }

  private static let alphabet = Array("0123456789ABCDEFGHJKMNPQRSTVWXYZ".utf8)
  private static let lookalikes: [Character: Character] = ["O": "0", "I": "1", "L": "1"]
  private static let length = 32
  private static let groupLength = 4

  private let characters: [UInt8]

  package init() throws {
    let random = Self.spell(try RandomBytes.draw(Self.length - Self.groupLength))
    characters = try random + Self.checksum(of: random[...])
  }

  /// Case, white space and dashes of any kind do not matter, and a letter passes for the digit that it resembles.
  package init(parsing text: String) throws {
    characters = try text.uppercased().filter { !$0.isWhitespace && !$0.unicodeScalars.allSatisfy(\.properties.isDash) }
      .map {
        guard let byte = (Self.lookalikes[$0] ?? $0).asciiValue, Self.alphabet.contains(byte) else {
          throw Fault.strangeCharacter
        }
        return byte
      }
    guard characters.count == Self.length else { throw Fault.length(characters.count) }
    let expected = try Self.checksum(of: characters.dropLast(Self.groupLength))
    guard characters.suffix(Self.groupLength).elementsEqual(expected) else { throw Fault.checksum }
  }

  /// As it is shown, once.
  package var grouped: String {
    stride(from: 0, to: Self.length, by: Self.groupLength)
      .map { String(decoding: characters[$0..<$0 + Self.groupLength], as: UTF8.self) }.joined(separator: "-")
  }

  package var passphrase: Passphrase { Passphrase(String(decoding: characters, as: UTF8.self)) }

  private static func checksum(of characters: ArraySlice<UInt8>) throws -> [UInt8] {
    spell(try Digest.hash(characters).prefix(groupLength))
  }

  /// 256 is a multiple of 32, so every character is as likely as any other.
  private static func spell(_ bytes: some Sequence<UInt8>) -> [UInt8] {
    bytes.map { alphabet[Int($0) % alphabet.count] }
  }
}

extension RecoveryCode: CustomReflectable {
  package var customMirror: Mirror { Mirror(self, children: [:]) }
}
