/// What the operator has decided about the values that no command would change unasked.
package struct Consent: Sendable {
  /// Which side of a twin wins when they differ. The raw values are part of a checkpoint's signature.
  package enum Side: String, CaseIterable, Sendable {
    case plaintext, ciphertext
  }

  package var assumesPlaintext = false
  package var acceptsMisplaced = false
  package var prefer: Side?
  /// Stops tracking what a rollback cannot restore: objects that are gone, and columns that must stay as they are.
  package var forgets = false

  package init() {}

  /// To prefer a twin is to empty the plaintext that differs from it.
  var sealingPurpose: TableLayout.Purpose { prefer == .ciphertext ? .emptying : .sealing }

  /// A checkpoint holds only for a walk that decides as the one that made it did.
  var signature: String { "\(assumesPlaintext) \(acceptsMisplaced) \(prefer?.rawValue ?? "")" }
}
