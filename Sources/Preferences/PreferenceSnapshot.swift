import FieldCrypto
import MigrationEngine
import Wording

/// The secrets that were moved, by account, in an encrypted file. Without it nothing tells a secret that the keychain has
/// lost from an item that never had one.
struct PreferenceSnapshot {
  let folder: String
  let name: String
  let key: EncryptionKey?

  var path: String { "\(folder)/\(name.replacing("/", with: "_")).preferences.snapshot" }
  var exists: Bool { FileManager.default.fileExists(atPath: path) }

  func read() throws -> [String: String] {
    guard exists else { return [:] }
    var (sealed, json) = (try Data(contentsOf: URL(filePath: path)), Data())
    do {
      try cipher().open(
        reading: { _ in
          defer { sealed = Data() }
          return sealed
        }, writing: { json += $0 })
    } catch let error as FieldCryptoError {
      throw MigrationError(
        error.kind == .foreign ? .usage : .failed, "\(path): \(error)", hint: "nothing was changed",
        reason: error.kind == .foreign ? .wrongKey : nil)
    }
    return try JSONDecoder().decode([String: String].self, from: json)
  }

  func add(_ secrets: [String: String]) throws {
    var (json, sealed) = (try JSONEncoder().encode(read().merging(secrets) { _, new in new }), [UInt8]())
    try cipher().seal(
      reading: { _ in
        defer { json = Data() }
        return json
      }, writing: { sealed += $0 })
    try SnapshotFile.createFolder(folder)
    try PropertyListFile.replace(path, with: sealed)
  }

  func delete() throws {
    if exists { try FileManager.default.removeItem(atPath: path) }
  }

  private func cipher() throws -> FileCipher {
    guard let key else {
      throw MigrationError(
        .usage, "no key was given, and the snapshot needs one",
        hint: "use \(option: .keyFile), or set \(option: .keyVariable)", reason: .missingCredential)
    }
    return FileCipher(keys: FieldKeys(key))
  }
}
