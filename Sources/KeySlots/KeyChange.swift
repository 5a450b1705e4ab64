import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// What a command has done to the slots.
package struct KeyChange: Encodable, Sendable {
  /// `stopped` if the change is made, and the database's files still hold the slot that it has removed.
  package var status = Summary.Status.done
  package var message: String
  package var hint: Advice?
  package var keyID: KeyID
  package var added: [SlotSummary]
  /// The id of a slot that was removed or replaced.
  package var removed: String?
  /// The only copy there will ever be.
  package var recoveryCode: String?
  package var warnings: [Finding]
}
