import Testing

@testable import MigrationEngine

/// What each transform counts and changes in one row: `v`, `twin`, `v_bidx` and `encryption_version`.
struct TransformTests {
  @Test(arguments: [
    ("'hush', NULL, NULL, 0", "{}", "", "1 encrypted: v sealed, encryption_version 1"),
    ("SEALED, NULL, NULL, 1", "{}", "", ": "),
    ("'hush', NULL, NULL, 0", "{lookup: {}}", "", "1 encrypted: v sealed, v_bidx indexed, encryption_version 1"),
    ("SEALED, NULL, 'stale', 1", "{lookup: {}}", "", ": v_bidx indexed"),
    ("NULL, NULL, 'stale', 1", "{lookup: {}}", "", ": v_bidx NULL"),
    ("'hush', NULL, NULL, 0", "{when: id > 1}", "", ": "),
    ("SEALED, NULL, NULL, 1", "{pad: true}", "", "1 rotated: v sealed"),
    ("CUT, NULL, NULL, 1", "{}", "", ": "),
    ("CUT, NULL, NULL, 1", "{}", "assume", "1 encrypted: v sealed"),
    ("MOVED, NULL, NULL, 1", "{}", "assume", ": "),
    ("'hush', NULL, NULL, 1", "{into: twin}", "", "1 encrypted: twin sealed"),
    ("'new', SEALED, NULL, 1", "{into: twin}", "", ": "),
    ("'new', SEALED, NULL, 1", "{into: twin}", "plaintext", "1 encrypted: twin sealed"),
    ("'old', SEALED, NULL, 1", "{into: twin}", "ciphertext", "1 emptied: v NULL"),
    ("NULL, SEALED, NULL, 1", "{into: twin}", "plaintext", ": twin NULL"),
    ("'hush', 'theirs', NULL, 1", "{into: twin}", "assume plaintext", ": "),
  ])
  func encrypting(cells: String, field: String, consent: String, expected: String) throws {
    let row = try OneRow(cells, field: field, consent: Consent(consent))
    #expect(try row.result(of: Encryptor(row.layout, keyring: row.keyring)) == expected)
  }

  @Test(arguments: [
    ("'hush', SEALED", "1 emptied: v NULL"), ("'hush', NULL", "1 encrypted, 1 emptied: twin sealed, v NULL"),
    ("'new', SEALED", "1 twin differs: "), ("'hush', CUT", "1 damaged: "),
  ])
  func emptying(cells: String, expected: String) throws {
    let row = try OneRow("\(cells), NULL, 1", field: "{into: twin}", for: .emptying)
    #expect(try row.result(of: Encryptor(row.layout, keyring: row.keyring, emptiesTwins: true)) == expected)
  }

  @Test(arguments: [
    ("SEALED, NULL, 'x', 1", "{lookup: {}}", "", "1 decrypted: v hush, v_bidx NULL, encryption_version 0"),
    ("'hush', NULL, NULL, 0", "{}", "", ": "),
    ("MOVED, NULL, NULL, 1", "{}", "", "1 misplaced: "),
    ("MOVED, NULL, NULL, 1", "{}", "accept", "1 decrypted: v hush, encryption_version 0"),
    ("CUT, NULL, NULL, 1", "{}", "", "1 damaged: "),
    ("CUT, NULL, NULL, 1", "{}", "assume", ": encryption_version 0"),
    ("THEIRS, NULL, NULL, 1", "{}", "", "1 kept: "),
    ("'hush', SEALED, NULL, 1", "{into: twin}", "", "1 decrypted: twin NULL, encryption_version 0"),
    ("'new', SEALED, NULL, 1", "{into: twin}", "", "1 twin differs: "),
    ("'new', SEALED, NULL, 1", "{into: twin}", "plaintext", "1 decrypted: twin NULL, encryption_version 0"),
    ("'old', SEALED, NULL, 1", "{into: twin}", "ciphertext", "1 decrypted: twin NULL, v hush, encryption_version 0"),
  ])
  func decrypting(cells: String, field: String, consent: String, expected: String) throws {
    let row = try OneRow(cells, field: field, for: .opening, consent: Consent(consent)) { $0.isRollingBack = true }
    #expect(try row.result(of: Decryptor(row.layout, keyring: row.keyring)) == expected)
  }

  @Test(arguments: [
    ("SEALED, NULL, NULL, 1", "{}", "1 sealed: "), ("SEALED, NULL, NULL, 0", "{}", "1 sealed, 1 unmarked: "),
    ("SEALED, NULL, NULL, 1", "{lookup: {}}", "1 sealed, 1 stale index: "),
    ("SEALED, NULL, NULL, 1", "{pad: true}", "1 sealed, 1 unpadded: "),
    ("'hush', NULL, NULL, 1", "{}", "1 plaintext: "),
  ])
  func validating(cells: String, field: String, expected: String) throws {
    let row = try OneRow(cells, field: field, for: .reading)
    #expect(try row.result(of: Validator(row.layout, keyring: row.keyring)) == expected)
  }
}
