import FieldCrypto
import MigrationEngine
import Wording

extension Command {
  static let keygen = Command(
    name: "keygen", summary: "make a new key",
    details: "Makes a random 256-bit key and prints it as base64. Keep a copy: without it the data cannot be read.",
    flags: [
      Flag("--out", "FILE", help: "write it to a new file that only its owner can read") {
        $0.outputPath = try $1.name()
      },
      .json,
    ],
    action: Keygen.perform)
}

private enum Keygen {
  private struct Report: Encodable {
    var keyID: KeyID
    var key: String?
    var path: String?
  }

  static func perform(in context: Context) throws -> ExitStatus {
    let key = try EncryptionKey.generate()
    if let path = context.arguments.outputPath {
      try save(key, at: path)
      try context.console.report(Report(keyID: key.id, path: path)) {
        ["Wrote the key \(key.id) to \(path).", "Keep a copy elsewhere: without it, encrypted data cannot be read."]
      }
    } else {
      let text = key.withBase64 { String(decoding: $0, as: UTF8.self) }
      try context.console.report(Report(keyID: key.id, key: text)) { [text] }
    }
    return .done
  }

  private static func save(_ key: EncryptionKey, at path: String) throws {
    guard !FileManager.default.fileExists(atPath: path) else {
      throw MigrationError(
        .usage, "\(path) already exists, and a key is never overwritten", hint: "choose another name")
    }
    let file = try PendingFile(at: path)
    try key.withBase64(file.write)
    try file.write([UInt8(ascii: "\n")])
    try file.publish()
  }
}
