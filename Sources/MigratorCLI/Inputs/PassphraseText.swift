import FieldCrypto
import MigrationEngine
import PolicyYAML
import Wording

/// A passphrase as it was saved or typed, checked. No error holds any of it.
struct PassphraseText: Equatable {
  private static let limit = 1024

  private let text: String

  /// A byte order mark and final line ends are not part of it. Spaces are.
  init(_ saved: some Collection<UInt8>, from origin: String) throws {
    func refusal(_ fault: String) -> MigrationError {
      MigrationError(.usage, "\(origin) \(fault)", hint: "a passphrase is one line of UTF-8")
    }
    var bytes = Array(ArraySlice(saved).withoutByteOrderMark)
    if bytes.starts(with: [0xFF, 0xFE]) || bytes.starts(with: [0xFE, 0xFF]) { throw refusal("is UTF-16") }
    while let last = bytes.last, "\r\n".utf8.contains(last) { bytes.removeLast() }
    guard !bytes.isEmpty else { throw refusal("is empty") }
    guard bytes.count <= Self.limit else { throw refusal("is longer than \(Self.limit.grouped) bytes") }
    guard !bytes.contains(where: "\r\n".utf8.contains) else { throw refusal("has more than one line") }
    text = String(decoding: bytes, as: UTF8.self)
    // A variable's invalid bytes have been replaced already, and different passphrases would become the same.
    guard !bytes.contains(0), !text.unicodeScalars.contains("\u{FFFD}") else { throw refusal("is not UTF-8 text") }
  }

  init(contentsOfFile path: String) throws {
    do {
      self = try SecretFile.withContents(of: path) { try Self($0, from: "the passphrase file") }
    } catch CryptoError.unreadableKeyFile(_, let reason) {
      // The path is not repeated: it may be the passphrase, put in the wrong place.
      throw MigrationError(
        .usage, "cannot read the passphrase file: \(reason)",
        hint: "check the path after --passphrase-file and its permissions")
    }
  }

  var characterCount: Int { text.count }
  var passphrase: Passphrase { Passphrase(text) }
}
