import FieldCrypto
import LibraryFormats
import StoreAPI
import Wording

/// What a table's new fields hold that is encrypted already. It reads every row, since a few values are enough to be
/// encrypted twice, and it needs no key.
struct StoredCiphertext {
  /// The first value of a field that is in the field's own format.
  struct Example {
    var keyID: KeyID?
    var context: String?
  }

  private(set) var blockers: [Finding] = []
  /// By column.
  private(set) var examples: [String: Example] = [:]

  init() {}

  init(in draft: TableDraft, of tables: Tables, isSample: Bool) throws {
    let fields = draft.newFields.compactMap(draft.field).filter {
      draft.table[column: $0.column] != nil && !$0.revertsToOurs
    }
    guard !fields.isEmpty else { return }
    var sieve = Search.Sieve(holding: [EnvelopeFormat.marker], startingWith: KnownCiphertext.starts)
    sieve.shortest = KnownCiphertext.shortest
    let columns = fields.map {
      Search.Column(
        name: $0.column, isBytes: draft.table[column: $0.column]?.type.base == "bytea", sieve: sieve,
        condition: $0.condition)
    }
    var strangers: [Int: KnownCiphertext] = [:]
    try tables.search(
      Search(table: draft.record.name, columns: columns, isSample: isSample, includesPartitions: true)
    ) { position, value in

      let field = fields[position]
      let format = KnownCiphertext.recognizing(value)
      if let format, !field.stores(format) {
        strangers[position] = strangers[position] ?? format
      } else if examples[field.column] == nil, format != nil || EnvelopeTraces.hasMembers(value.bytes) {
        examples[field.column] = Example(
          keyID: EnvelopeTraces.keyIDs(in: value.bytes).first, context: EnvelopeTraces.context(of: value))
      }
      return strangers.count < fields.count
    }
    for (position, field) in fields.enumerated() where field.foreign != .keep {
      if let format = strangers[position] {
        blockers.append(Self.blocker(for: field, of: draft.record.name, holding: format))
      }
    }
  }

  private static func blocker(for field: ProtectedField, of table: TableName, holding format: KnownCiphertext)
    -> Finding
  {
    let remedy: Advice =
      switch format.format {
      case FormatRegistry.envelope:
        "list it as it was encrypted: in the envelope, with no `into` or `paths`, and with `renamed_from` if it was a twin"
      case let name:
        "to convert it, give it `from: {format: \(name)}`; to encrypt the rest in the same way, `format: \(name)` and no `into`"
      }
    return Finding(
      .alreadyEncrypted, table, field.column, "holds \(format.title) ciphertext, which would be encrypted twice",
      remedy: remedy)
  }
}

extension ProtectedField {
  /// Whether its own column is where values of that format belong.
  fileprivate func stores(_ format: KnownCiphertext) -> Bool {
    format.format == source?.formatName || (twin == nil && paths == nil && format.format == formatName)
  }
}
