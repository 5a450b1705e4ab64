import FieldCrypto
import MigrationPolicy
import MigratorKit
import PolicyYAML
import StoreAPI
import Testing

@testable import MigrationEngine

extension Workspace {
  /// The engine's parts on this database and its policy, loaded, in this process.
  func withEngine<Result>(
    _ change: (inout Setup) -> Void = { _ in }, _ body: (OpenDatabase) throws -> Result
  ) throws -> Result {
    var setup = Setup()
    setup.policy = try Policy(contentsOfFile: folder["migrator.yaml"])
    setup.credential.key = try EncryptionKey(text: Fixture.key)
    change(&setup)
    return try DatabaseLocation(location).open(for: .writing, setup) { database in
      try database.runner.load()
      return try body(database)
    }
  }
}

/// The one row of a table `t`, with the field `v` as a policy would have it, in a batch that is never written.
struct OneRow {
  let layout: TableLayout
  let batch: RowBatch
  let keyring: any Keyring

  /// `values` are those of `v`, `twin`, `v_bidx` and `encryption_version`, in which `SEALED` is "hush" for `t.v`.
  init(
    _ values: String, field options: String = "{}", for purpose: TableLayout.Purpose = .sealing,
    consent: Consent = Consent(), change: (inout ProtectedField) -> Void = { _ in }
  ) throws {
    let ciphertexts = [
      "SEALED": try Fixture.sealed("hush", for: "t.v"), "MOVED": try Fixture.sealed("hush", for: "t.w"),
      "THEIRS": try Fixture.sealed("hush", for: "t.v", key: Fixture.otherKey),
      "CUT": String(try Fixture.sealed("hush", for: "t.v").prefix(60)),
    ]
    let row = ciphertexts.reduce(values) { $0.replacing($1.key, with: "'\($1.value)'") }
    let schema = """
      CREATE TABLE t (id integer PRIMARY KEY, v text, twin text, v_bidx text, encryption_version integer);
      INSERT INTO t VALUES (1, \(row))
      """
    let app = try Workspace(.sqlite, schema, policy: "t: {fields: {v: \(options)}}")
    (layout, batch, keyring) = try app.withEngine { database in
      var record = try #require(try database.tables.planner().drafts.first).record
      record.updateFields(change)
      let layout = try database.tables.layout(record.fields, of: record, for: purpose, consent: consent)
      let rows = try database.tables.store.rows(layout.selection)
      defer { rows.close() }
      let batch = RowBatch(for: layout.selection)
      try rows.read(Page(range: KeyRange(), limit: 1), into: batch)
      return (layout, batch, try database.vault.keyring())
    }
  }

  /// What a transform counts, and the cells that it changes, as "1 encrypted: v sealed, encryption_version 1".
  func result(of transform: any RowTransform) throws -> String {
    var tally = Tally(fields: 1)
    try transform.apply(to: batch, tally: &tally)
    let edits = layout.selection.columns.enumerated().compactMap { offset, column -> String? in
      guard !batch.edits.isEmpty, let cell = batch.edits[batch.keyWidth + offset] else { return nil }
      let text = String(decoding: batch.editedBytes[cell.range], as: UTF8.self)
      if cell.type == nil { return "\(column.name) NULL" }
      if text.hasPrefix(EnvelopeFormat.prefix) { return "\(column.name) sealed" }
      return "\(column.name) \(text.count == 64 ? "indexed" : text)"
    }
    return "\(tally.counts.listing(Outcome.all)): \(edits.joined(separator: ", "))"
  }
}

extension Consent {
  /// From words such as "assume ciphertext".
  init(_ words: String) {
    self.init()
    assumesPlaintext = words.contains("assume")
    acceptsMisplaced = words.contains("accept")
    prefer = Side.allCases.first { words.contains($0.rawValue) }
  }
}
