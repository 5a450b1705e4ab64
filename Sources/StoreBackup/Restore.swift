import FieldCrypto
import MigrationEngine
import Primitives
import SQLiteStore
import StoreAPI
import Wording

/// `restore`: puts a backup in the place of a store, all or nothing. It reads nothing of the store.
package struct Restore {
  private let path: String
  private let setup: Setup
  private let recoveryCode: RecoveryCode?

  package init(from path: String, _ setup: Setup, recoveryCode: RecoveryCode? = nil) {
    self.path = path
    self.setup = setup
    self.recoveryCode = recoveryCode
  }

  package func perform(over store: String) throws -> Summary {
    let file = try OpenFile(reading: path)
    let (header, lines) = try BackupHeader.read(from: file)
    do {
      let stream = try OpeningStream(
        key: BackupHeader.streamKey(from: key(for: header)), associatedData: Digest.hash(lines[...]), source: file.read)
      try FileReplacement(of: store).perform { sink in
        while let bytes = try stream.read() {
          try setup.stop.check()
          try sink(bytes)
        }
      }
    } catch is CryptoError {
      throw BackupHeader.damage(to: path)
    }
    return Summary(.done, "restored \(store) from \(path)", hint: "`\(command: .status)` shows what was encrypted then")
  }

  private func key(for header: BackupHeader) throws -> EncryptionKey {
    let credential = setup.credential
    if let key = credential.key, recoveryCode == nil {
      if key.id == header.kid { return key }
      throw MigrationError(
        .usage, "wrong key: its id is \(key.id), and \(path) is under \(header.kid)", hint: "nothing was changed",
        reason: .wrongKey)
    }
    guard !header.slots.isEmpty,
      let secret = try recoveryCode?.passphrase ?? credential.passphrase ?? credential.prompt()
    else {
      throw MigrationError(
        .usage, "\(path) is under the key \(header.kid), which was not given", hint: "give that key",
        reason: .missingCredential)
    }
    let kind: KeySlot.Kind = recoveryCode == nil ? .passphrase : .recovery
    for slot in header.slots where slot.kind == kind {
      guard let opening = try slot.open(with: secret) else { continue }
      // Anyone who has a slot can make a file of their own around it.
      guard opening.key.id == header.kid, try opening.isVouchedFor(among: header.key) else {
        throw BackupHeader.damage(to: path)
      }
      return opening.key
    }
    throw MigrationError(
      .usage, "wrong \(kind.noun)", hint: "give one that the store had when the backup was made; nothing was changed",
      reason: .wrongPassphrase)
  }
}
