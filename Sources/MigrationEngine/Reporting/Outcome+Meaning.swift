extension Outcome {
  /// What it stands for, in one line of the reference.
  package var meaning: String {
    switch self {
    case .status(let status): Self.meaning(ofStatus: status)
    case .remark(let remark): Self.meaning(ofRemark: remark)
    case .action(let action): Self.meaning(ofAction: action)
    }
  }

  private static func meaning(ofStatus status: ValueStatus) -> String {
    switch status {
    case .null: "NULL, which is never encrypted"
    case .sealed: "authentic ciphertext in its own place"
    case .plaintext: "not encrypted, though the policy wants it to be"
    case .misplaced: "authentic, but bound to another column, row or path"
    case .damaged: "ciphertext of ours that fails to authenticate"
    case .foreign: "well-formed ciphertext under another key"
    case .excluded: "plaintext that `when` or `paths` leave out, or in a field that the policy no longer lists"
    case .kept: "foreign, in a field with `foreign: keep`"
    case .unconverted: "still in the format that its field is being converted from"
    case .malformed: "not JSON, in a field with `paths`"
    case .inexact: "plaintext that its library's format could not give back exactly"
    case .retiredKey: "under a key that a finished rotation has replaced; it holds up a rollback"
    case .skipped: "plaintext of an owner whose key is not at hand; `verify` exits 1"
    case .locked: "under the key of an owner who holds it; no fault, but a rollback exits 1"
    case .forgotten: "under an owner's key that was destroyed; no fault, but a rollback exits 1"
    case .ownerless: "plaintext in a row whose owner is NULL"
    case .alreadyEncrypted: "ciphertext in another format than the field's"
    case .twinDiffers: "a twin and its plaintext differ, or the application has set one of them to NULL"
    }
  }

  private static func meaning(ofRemark remark: Remark) -> String {
    switch remark {
    case .staleKey: "under another key than would seal it now, as in a rotation or after a change of owner"
    case .unpadded: "sealed with less padding than the field asks for"
    case .outdated: "sealed in a way that the field's library would misread, or not find"
    case .nestedCiphertext: "sealed around ciphertext under the key that is being replaced"
    case .twinRefilled: "plaintext that was written beside its twin after `finalize`"
    case .staleIndex: "its blind index is missing, or is that of another value"
    case .unmarked: "a row whose version is 0, though it holds nothing to encrypt"
    case .differsFromSnapshot: "changed since the snapshot; no fault"
    }
  }

  private static func meaning(ofAction action: Action) -> String {
    switch action {
    case .encrypted: "sealed by this command"
    case .decrypted: "turned back into plaintext"
    case .emptied: "plaintext beside a twin that was emptied"
    case .rotated: "sealed again, as under a new key"
    case .rewrapped: "an owner's key that was wrapped anew"
    case .restored: "damaged, and taken from the snapshot"
    case .reverted: "sealed again in the format that it was converted from"
    case .rejected: "the database refused the write"
    case .exported: "a row that was written to an export"
    case .imported: "a row that was loaded from an export"
    }
  }
}
