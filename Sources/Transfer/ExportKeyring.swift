import FieldCrypto

/// Opens an export's values, with its key and the owners' keys that it holds under that. It serves one thread.
final class ExportKeyring: Keyring, @unchecked Sendable {
  /// The owners' keys come before the rows, so they have to be remembered, which is done only if someone will ask.
  var remembersOwners = false
  private let fileKey: EncryptionKey
  private let wrapper: OwnerKeyWrapper
  private var rows: [OwnerID: WrappedOwnerKey] = [:]
  private var owners: [KeyID: OwnerID] = [:]
  /// Each key takes a locked page of memory.
  private var last: EncryptionKey?

  init(_ file: ExportReader) throws {
    fileKey = file.key
    wrapper = try OwnerKeyWrapper(file.key)
  }

  func add(_ row: WrappedOwnerKey) {
    guard remembersOwners else { return }
    rows[row.ownerID] = row
    for id in row.allKeyIDs { owners[id] = row.ownerID }
  }

  func hasKey(of owner: OwnerID) -> Bool { rows[owner] != nil }

  func key(for purpose: KeyPurpose, id: KeyID?, owner: OwnerID?) throws -> EncryptionKey? {
    guard purpose == .values, let id = id ?? owner.map({ rows[$0]?.keyID }) ?? fileKey.id else { return nil }
    if let key = fileKey.member(id) ?? last?.member(id) { return key }
    guard let row = owners[id].flatMap({ rows[$0] }), row.mainKeyID == fileKey.id else { return nil }
    do {
      last = try wrapper.unwrap(row)
      return last?.member(id)
    } catch CryptoError.damagedWrappedKey {
      return nil
    }
  }

  /// Never nil, so that a foreign value does not hide the plaintext beside it in a document.
  func absence(of id: KeyID?, owner: OwnerID?) -> KeyAbsence? {
    id.flatMap { owners[$0] } != nil || owner.map(hasKey) == true ? .locked : .forgotten
  }
}
