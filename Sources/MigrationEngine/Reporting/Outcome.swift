import FieldCrypto

/// What a pass found in, or did to, one value.
package enum Outcome: Int, CaseIterable, Sendable {
  case null, sealed, plaintext, misplaced, damaged, foreign
  /// Plaintext in a row that `when` leaves out, in a field that the policy no longer lists, or outside `paths`.
  case excluded
  /// Foreign, in a field that says `foreign: keep`.
  case kept
  /// Not JSON, in a field with `paths`.
  case malformed
  /// Plaintext that its format could not give back exactly.
  case inexact
  /// Authentic under another key than the one that would seal it now. It is counted in its class too.
  case staleKey
  /// Under a key that a finished rotation has replaced.
  case retiredKey
  /// Plaintext of an owner whose key is not at hand.
  case skipped
  /// Under the key of an owner who holds it, or under one that was destroyed.
  case locked, forgotten
  /// Plaintext in a row whose owner is NULL.
  case ownerless
  /// Ciphertext in another format than the field's.
  case alreadyEncrypted
  /// Sealed with less padding than the field asks for. It is counted as sealed too.
  case unpadded
  /// Sealed, around ciphertext under a key that is being replaced. It is counted as sealed too.
  case nestedCiphertext
  /// The plaintext beside a twin is another value, or has been set to NULL.
  case twinDiffers
  /// Sealed, locked, forgotten or kept, with plaintext beside it after `finalize`. It is counted in its class too.
  case twinRefilled
  case staleIndex
  /// A row whose version is 0 though it holds nothing to encrypt.
  case unmarked
  case differsFromSnapshot
  case encrypted, decrypted, emptied, rotated, rewrapped, restored, rejected
  /// These two count rows.
  case exported, imported

  init(_ absence: KeyAbsence) {
    switch absence {
    case .retired: self = .retiredKey
    case .locked: self = .locked
    case .forgotten: self = .forgotten
    case .damaged: self = .damaged
    }
  }

  /// As stored and as printed in JSON.
  package var name: String {
    String(describing: self).map { $0.isUppercase ? "_" + $0.lowercased() : String($0) }.joined()
  }

  /// What `run` puts right by itself.
  static let pending: [Outcome] = [.plaintext, .staleIndex, .unpadded]
  /// What no command overwrites unasked.
  static let unreadable: [Outcome] = [
    .misplaced, .damaged, .foreign, .malformed, .inexact, .retiredKey, .ownerless, .alreadyEncrypted,
  ]
  /// What is out of the operator's reach by design.
  static let unheld: [Outcome] = [.skipped, .locked, .forgotten]
  package static let faults: [Outcome] = pending + unreadable + [.twinDiffers, .twinRefilled, .rejected]

  var leavesRowUnvisited: Bool { self == .skipped || self == .locked || self == .forgotten || self == .ownerless }

  package var explanation: String {
    switch self {
    case .plaintext: "plaintext"
    case .misplaced: "authentic, but bound to another column or row"
    case .damaged: "damaged: it is cut off, or fails authentication"
    case .foreign: "foreign: it is not under this key"
    case .malformed: "not JSON, so its paths cannot be found"
    case .inexact: "plaintext of a type that its format could not give back"
    case .skipped: "plaintext, of an owner whose key is not at hand"
    case .locked: "under a key that its owner holds"
    case .forgotten: "under a key that was destroyed"
    case .ownerless: "plaintext, in a row with no owner"
    case .retiredKey: "under a key that was rotated out"
    case .alreadyEncrypted: "ciphertext already, in another format than the field's"
    case .unpadded: "encrypted, but with its length showing"
    case .nestedCiphertext: "encrypted, around ciphertext that is still under the old key"
    case .twinDiffers: "the plaintext and its twin differ, or the plaintext is NULL"
    case .twinRefilled: "plaintext lies beside its twin after `finalize`"
    case .staleIndex: "the blind index does not match the value"
    case .restored: "was damaged, and has the snapshot's value again"
    case .rejected: "the database refused the new value"
    default: name
    }
  }

  /// The way out of a fault.
  package var remedy: String? {
    switch self {
    case .plaintext, .staleIndex, .unpadded: "`migrator run` brings such rows up to date"
    case .alreadyEncrypted:
      "stop whatever writes that format, and have it decrypt those values; `migrator run --assume-plaintext` encrypts them once more"
    case .nestedCiphertext:
      "have the application write such values anew; --ignore-unlisted retires the old key regardless"
    case .misplaced:
      "move a misplaced value back, or add --accept-misplaced to a `rollback`, which decrypts it with the rest"
    case .damaged:
      "if a damaged value is plaintext that only looks like ciphertext, add --assume-plaintext; "
        + "if not, a `rollback` with --restore-damaged takes it from a snapshot that is sure to hold that row"
    case .foreign:
      "give the field `foreign: keep` to accept foreign values; "
        + "if they only look like ciphertext, `migrator run --assume-plaintext`"
    case .twinDiffers:
      "--prefer plaintext or --prefer ciphertext says which side of a twin is right, and the other is discarded: "
        + "plaintext if the application still uses that column, and ciphertext once it has switched to the twin"
    case .skipped, .locked: "an owner reaches their own rows with --owner and their passphrase or key"
    case .forgotten: "forgotten values can be deleted"
    case .ownerless: "give such rows an owner, or leave them out with `when`"
    case .retiredKey:
      "stop the application sealing under the old key, then `migrator rotate --key-file OLD --new-key-file NEW` again"
    case .malformed, .inexact: "correct such values, or leave their rows out with `when`"
    case .twinRefilled:
      "stop the application writing the plaintext column, then `migrator finalize --yes`; "
        + "beside a locked, forgotten or foreign twin, which it cannot compare, set the plaintext to NULL yourself"
    case .rejected: "change the refused rows or the constraint, then repeat the command"
    default: nil
    }
  }
}

extension Outcome: Codable {
  private static let byName = Dictionary(uniqueKeysWithValues: allCases.map { ($0.name, $0) })
  static let names = allCases.map(\.name)

  package func encode(to encoder: any Encoder) throws { try name.encode(to: encoder) }

  package init(from decoder: any Decoder) throws {
    guard let outcome = Self.byName[try String(from: decoder)] else {
      throw DecodingError.dataCorrupted(.init(codingPath: decoder.codingPath, debugDescription: "an outcome"))
    }
    self = outcome
  }
}
