import FieldCrypto

/// What a field's value is. Each has exactly one status. The raw values are stored, and printed in JSON.
package enum ValueStatus: String, CaseIterable, Sendable {
  case null, sealed, plaintext, misplaced, damaged, foreign
  /// Plaintext in a row that `when` leaves out, in a field that the policy no longer lists, or outside `paths`.
  case excluded
  /// Foreign, in a field that says `foreign: keep`.
  case kept
  /// Authentic in the format that its field is being converted from.
  case unconverted
  /// Not JSON, in a field with `paths`.
  case malformed
  /// Plaintext that its format could not give back exactly.
  case inexact
  /// Under a key that a finished rotation has replaced.
  case retiredKey = "retired_key"
  /// Plaintext of an owner whose key is not at hand.
  case skipped
  /// Under the key of an owner who holds it, or under one that was destroyed.
  case locked, forgotten
  /// Plaintext in a row whose owner is NULL.
  case ownerless
  /// Ciphertext in another format than the field's.
  case alreadyEncrypted = "already_encrypted"
  /// A twin and its plaintext are different values, or the application has set one of them to NULL.
  case twinDiffers = "twin_differs"

  init(_ absence: KeyAbsence) {
    switch absence {
    case .retired: self = .retiredKey
    case .locked: self = .locked
    case .forgotten: self = .forgotten
    case .damaged: self = .damaged
    }
  }

  /// What no command overwrites unasked.
  static let unreadable: [ValueStatus] = [
    .misplaced, .damaged, .foreign, .malformed, .inexact, .retiredKey, .ownerless, .alreadyEncrypted,
  ]
  /// What is out of the operator's reach by design.
  package static let unheld: [ValueStatus] = [.skipped, .locked, .forgotten]

  var leavesRowUnvisited: Bool { self == .skipped || self == .locked || self == .forgotten || self == .ownerless }
}
