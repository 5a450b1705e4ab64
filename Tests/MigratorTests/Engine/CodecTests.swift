import Testing

@testable import MigrationEngine

/// What a value is taken for, by its cells, its placement and its format.
struct CodecTests {
  private func status(of row: OneRow) throws -> ValueStatus {
    try FieldCodec.all(in: row.layout, keyring: row.keyring)[0].examine(0, in: row.batch)
  }

  @Test(arguments: [
    ("NULL", "{}", ValueStatus.null), ("'hush'", "{}", .plaintext), ("''", "{}", .plaintext), ("SEALED", "{}", .sealed),
    ("MOVED", "{}", .misplaced), ("CUT", "{}", .damaged), ("THEIRS", "{}", .foreign),
    ("THEIRS", "{foreign: keep}", .kept),
    ("'hush'", "{when: id > 1}", .excluded), ("SEALED", "{when: id > 1}", .sealed),
    ("'hush'", "{paths: [$.a]}", .malformed), (#"'{"b":1}'"#, "{paths: [$.a]}", .excluded),
    (#"'{"a":1}'"#, "{paths: [$.a]}", .plaintext), ("x'00'", "{format: cryptokit}", .damaged),
    ("'v1.aesgcm256.710bb0e2.F5wkSytfdVv4xvtN.8uNajc7ufhVmMFpDdzWg'", "{}", .alreadyEncrypted),
  ])
  func inPlace(value: String, field: String, expected: ValueStatus) throws {
    #expect(try status(of: OneRow("\(value), NULL, NULL, 0", field: field)) == expected)
  }

  @Test(arguments: [
    ("NULL, NULL", ValueStatus.null, ValueStatus.null), ("'hush', NULL", .plaintext, .twinDiffers),
    ("'hush', ''", .plaintext, .twinDiffers), ("'hush', SEALED", .sealed, .sealed),
    ("'other', SEALED", .twinDiffers, .twinDiffers), ("NULL, SEALED", .twinDiffers, .sealed),
    ("'hush', 'theirs'", .foreign, .foreign), ("'hush', CUT", .damaged, .damaged),
    ("'hush', MOVED", .misplaced, .misplaced),
  ])
  func inATwin(cells: String, beforeSwitch: ValueStatus, afterSwitch: ValueStatus) throws {
    #expect(try status(of: OneRow("\(cells), NULL, 1", field: "{into: twin}")) == beforeSwitch)
    let switched = try OneRow("\(cells), NULL, 1", field: "{into: twin}") {
      $0.isSwitched = true
      $0.isFilled = true
    }
    #expect(try status(of: switched) == afterSwitch)
  }

  @Test func aRowThatNoRunHasVisitedIsNeverTakenForErased() throws {
    let row = try OneRow("'hush', NULL, NULL, 0", field: "{into: twin}") {
      $0.isSwitched = true
      $0.isFilled = true
    }
    #expect(try status(of: row) == .plaintext)
  }
}
