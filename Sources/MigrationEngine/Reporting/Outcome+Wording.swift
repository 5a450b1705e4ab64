import Wording

extension Outcome {
  package var explanation: String {
    switch self {
    case .status(.plaintext): "plaintext"
    case .status(.misplaced): "authentic, but bound to another column or row"
    case .status(.damaged): "damaged: it is cut off, or fails authentication"
    case .status(.foreign): "foreign: it is not under this key"
    case .status(.malformed): "not JSON, so its paths cannot be found"
    case .status(.inexact): "a value that its format could not give back"
    case .status(.skipped): "plaintext, of an owner whose key is not at hand"
    case .status(.locked): "under a key that its owner holds"
    case .status(.forgotten): "under a key that was destroyed"
    case .status(.ownerless): "plaintext, in a row with no owner"
    case .status(.retiredKey): "under a key that was rotated out"
    case .status(.alreadyEncrypted): "ciphertext already, in another format than the field's"
    case .status(.unconverted): "still in the format that it is converted from"
    case .remark(.outdated): "encrypted, but not as its library would read or find it"
    case .remark(.unpadded): "encrypted, but with its length showing"
    case .remark(.nestedCiphertext): "encrypted, around ciphertext that is still under the old key"
    case .status(.twinDiffers): "the plaintext and its twin differ, or the plaintext is NULL"
    case .remark(.twinRefilled): "plaintext lies beside its twin after `finalize`"
    case .remark(.staleIndex): "the blind index does not match the value"
    case .action(.restored): "was damaged, and has the snapshot's value again"
    case .action(.rejected): "the database refused the new value"
    default: name
    }
  }

  /// The way out of a fault.
  package var remedy: Advice? {
    switch self {
    case .status(.plaintext), .status(.unconverted), .remark(.staleIndex), .remark(.unpadded), .remark(.outdated):
      "`\(command: .run)` brings such rows up to date"
    case .status(.alreadyEncrypted):
      "stop whatever writes that format; if `from` names it, set its key, and if not, decrypt those values; `\(command: .run, .assumePlaintext)` encrypts them once more"
    case .remark(.nestedCiphertext):
      "have the application write such values anew; \(option: .ignoreUnlisted) retires the old key regardless"
    case .status(.misplaced):
      "move a misplaced value back, or add \(option: .acceptMisplaced) to a `rollback`, which decrypts it with the rest"
    case .status(.damaged):
      "if a damaged value is plaintext that only looks like ciphertext, add \(option: .assumePlaintext); "
        + "if not, a `rollback` with \(option: .restoreDamaged) takes it from a snapshot that is sure to hold that row"
    case .status(.foreign):
      "with `key_per`, put back any missing row of user_keys; else give the field `foreign: keep` to accept foreign values; "
        + "if they only look like ciphertext, `\(command: .run, .assumePlaintext)`"
    case .status(.twinDiffers):
      "\(option: .prefer("plaintext")) or \(option: .prefer("ciphertext")) says which side of a twin is right, and the other is discarded: "
        + "plaintext if the application still uses that column, and ciphertext once it has switched to the twin"
    case .status(.skipped), .status(.locked):
      "an owner reaches their own rows with \(option: .owner) and their passphrase or key"
    case .status(.forgotten): "forgotten values can be deleted"
    case .status(.ownerless): "give such rows an owner, or leave them out with `when`"
    case .status(.retiredKey):
      "stop the application sealing under the old key, then `\(command: .rotate, .keyFile("OLD"), .newKeyFile("NEW"))` again"
    case .status(.malformed), .status(.inexact): "correct such values, or leave their rows out with `when`"
    case .remark(.twinRefilled):
      "unless a `finalize` was stopped midway, stop the application writing the plaintext column, then `\(command: .finalize, .yes)`; "
        + "beside a locked, forgotten or foreign twin, which it cannot compare, set the plaintext to NULL yourself"
    case .action(.rejected): "change the refused rows or the constraint, then repeat the command"
    default: nil
    }
  }
}
