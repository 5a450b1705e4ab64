import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// The ways to a database's key.
package struct KeyListing: Encodable, Sendable {
  package var keyID: KeyID?
  /// Oldest first.
  package var slots: [SlotSummary]
  package var warnings: [Finding]
}

/// What anyone may know about a slot.
package struct SlotSummary: Encodable, Sendable {
  package var id: String
  package var kind: KeySlot.Kind
  package var label: String?
  package var kdf: PassphraseKDF.Name?
  package var createdAt: String
  package var isDamaged: Bool

  init(_ slot: KeySlot) throws {
    id = slot.id
    kind = slot.kind
    label = slot.label
    kdf = slot.kdf?.name
    createdAt = slot.createdAt
    isDamaged = try !slot.isIntact()
  }
}

// The commands that only read.
extension KeyAdministration {
  private var state: State { ledger.state }

  /// It needs no key, and waits for no run.
  package func listKeys() throws -> KeyListing {
    try runner.attempting(describesTables: false) {
      KeyListing(keyID: state.key?.id, slots: try state.slots.map(SlotSummary.init), warnings: try state.damagedSlots())
    }
  }

  /// One of the keys that the database has recorded.
  package func exportKey(for purpose: KeyPurpose) throws -> EncryptionKey {
    try runner.attempting(describesTables: false) {
      guard state.key != nil || !state.slots.isEmpty,
        let key = try vault.keyring().key(for: purpose, id: nil, owner: nil)
      else {
        throw MigrationError(
          .usage, "\(tables.catalog.label) has no key",
          hint: "check \(option: .database); `\(command: .keysInit)` makes one")
      }
      return key
    }
  }

  package func exportKey(earlier id: KeyID) throws -> EncryptionKey {
    try runner.attempting(describesTables: false) {
      guard let key = try state.key?.earlierKey(id, under: vault.dataKey()) else {
        throw MigrationError(
          .usage, "\(tables.catalog.label) holds no earlier key \(id)", hint: "`\(command: .status)` lists its keys")
      }
      return key
    }
  }
}
