import MigrationPolicy
import StoreAPI
import Wording

/// Looks for the fields' values in the columns that the policy does not mention: histories, outboxes, search tables.
package struct CopySearch {
  /// A column that repeats a field.
  package struct Copy {
    package var table: TableName
    package var column: String
    package var original: (table: TableName, field: ProtectedField)

    /// Whether the column is a field too, whose `when` or `paths` leave the copy out.
    var isPartlyEncrypted = false
    var isInView = false

    var finding: Finding {
      let listing: Advice =
        "list it in the policy, as in `\(table): {fields: [\(column)]}`, or with `sensitivity: low` to leave it readable; "
        + "if you empty or drop it instead, ANALYZE and VACUUM that table, whose files keep the old values"
      var finding = Finding(
        .plaintextCopy, table, column, "holds values of \(original.table).\(original.field.column) in plaintext",
        remedy: listing)
      if isPartlyEncrypted { finding.remedy = "widen its `when` or its `paths` to take them in, or remove them" }
      if isInView { finding.remedy = "list the table that this materialized view reads; or refresh it, or drop it" }
      return finding
    }
  }

  private struct Place: Hashable {
    var table: TableName
    var column: String
  }

  /// What the search of one column has met.
  private struct Evidence {
    var values = 0
    /// Of those, the different ones that are single words.
    var words: Set<Int> = []
    var found: [SoughtValues.Match: Set<UInt64>] = [:]
  }

  /// These keep the cost and the memory the same for a database of any size.
  private static let sampledRows = 5000
  private static let valuesAtOnce = 100_000
  private static let sampledBytesPerTable = 4 << 20
  private static let evidenceLimit = 2000
  private static let longestDate = "2024-01-02 03:04:05".count

  private let tables: Tables
  /// With the fields that are sought.
  private let records: [ProtectedTable]
  private let fields: [(table: TableName, field: ProtectedField)]
  private let candidates: [StoredTable]
  private let partlyEncrypted: Set<Place>

  /// `records` are all those that have fields, as a run would record them. Only the values of `isSought` fields are sought.
  /// Once they `areEncrypted`, what `when` and `paths` have left readable in them is searched too.
  init(
    of records: [ProtectedTable], areEncrypted: Bool = false, under policy: Policy? = nil, in tables: Tables,
    where isSought: (ProtectedTable, ProtectedField) -> Bool = { _, _ in true }
  ) throws {
    self.tables = tables
    self.records = records.map { table in
      var sought = table
      sought.fields = table.listedFields.filter { isSought(table, $0) }
      return sought
    }.filter { !$0.fields.isEmpty }
    fields = self.records.flatMap { table in table.fields.map { (table.name, $0) } }
    partlyEncrypted = areEncrypted ? Set(records.flatMap(Self.partlyEncryptedColumns)) : []
    candidates =
      fields.isEmpty
      ? []
      : try Self.unmentionedColumns(
        beside: records + tables.state.tables, adding: partlyEncrypted, under: policy ?? tables.policy, in: tables)
  }

  /// The tables that could not be searched.
  var warnings: [Finding] {
    let unread = candidates.filter { !$0.isReadable }.map(\.root).uniqued()
    return unread.isEmpty ? [] : [.unsearched(unread, for: "copies")]
  }

  /// What `plan` would find under a policy that is still being drafted.
  package static func sample(under policy: Policy, in tables: Tables) throws -> [Copy] {
    let planner = try tables.planner(for: policy)
    return try CopySearch(of: planner.drafts.map(\.record), under: policy, in: tables).sample()
  }

  /// How the history notes that a command has found some.
  package static let finding = "plaintext copies remain in"

  /// The copies of the recorded fields, reviewed or not. Nil if the fields cannot be opened with the keys at hand, or
  /// a limit has ended the search.
  package static func inEveryColumn(of tables: Tables, readingEverything: Bool) throws -> [Copy]? {
    guard tables.vault.hasKey else { return nil }
    do {
      let search = try CopySearch(of: tables.state.tables, areEncrypted: true, under: Policy(tables: []), in: tables)
      return try readingEverything ? search.readEverything() : search.sample()
    } catch let error where [.usage, .stopped].contains(MigrationError(error).kind) {
      return nil
    }
  }

  /// From a sample of the fields and of every other column.
  func sample() throws -> [Copy] {
    guard try candidates.contains(where: couldHoldCopy) else { return [] }
    let rows = min(Self.sampledRows, max(Self.valuesAtOnce / fields.count, 100))
    var sought = SoughtValues()
    var shares: [TableName: Double] = [:]
    try forEachReader { table, values, positions in
      guard let read = try values.sample(rows: rows, { sought.add($1, of: positions[$0]) }) else { return }
      shares[table] = try Double(read) / Double(max(read, values.countRows(), 1))
    }
    return try search(for: &sought, isSample: true) { shares[$0] ?? 1 }
  }

  /// From every value of both. The other columns are read once for each part of the fields that fits in memory.
  func readEverything() throws -> [Copy] {
    var sought = SoughtValues()
    var copies: [Copy] = []
    func searchAndForget() throws {
      let part = Double(sought.count)
      copies += try search(for: &sought, isSample: false) {
        min(1, part / Double(max(tables.walker.rowCounts[$0] ?? 1, 1)))
      }
      sought = SoughtValues()
    }
    try forEachReader { _, values, positions in
      try values.readAll(rowsAtOnce: max(Self.valuesAtOnce / 10 / positions.count, 1)) {
        sought.add($1, of: positions[$0])
      } pause: {
        if sought.count >= Self.valuesAtOnce { try searchAndForget() }
      }
    }
    try searchAndForget()
    var seen: Set<Place> = []
    return copies.filter { seen.insert(Place(table: $0.table, column: $0.column)).inserted }
  }

  /// False where a sample has only what no sought value fits into, such as flags and dates.
  private func couldHoldCopy(_ table: StoredTable) throws -> Bool {
    guard table.isReadable else { return false }
    let columns = table.columns.map { Search.Column(name: $0.name, isBytes: $0.kind == .bytes) }
    var isFound = false
    try tables.search(Search(in: table, columns: columns, isSample: true)) { _, value in
      isFound = value.bytes.count > Self.longestDate || Distinctiveness(of: value.bytes) != nil
      return !isFound
    }
    return isFound
  }

  /// A field that no run has begun is all plaintext, and its twin may not be there yet.
  private func forEachReader(_ body: (TableName, FieldValues, _ positions: [Int]) throws -> Void) throws {
    for table in records where tables.catalog.tables[table.name]?.isReadable == true {
      let recorded = tables.state.tables.first { $0.id == table.id }?.fields.map(\.column) ?? []
      let described = tables.catalog.tables[table.name]
      let groups = Dictionary(grouping: table.fields) {
        tables.vault.hasKey && recorded.contains($0.column) && described?[column: $0.storedColumn] != nil
      }
      for (opens, group) in groups {
        let positions = group.compactMap { field in
          fields.firstIndex { $0.table == table.name && $0.field.column == field.column }
        }
        try body(table.name, FieldValues(group, of: table, in: tables, opens: opens), positions)
      }
    }
  }

  /// `share` says how much of a table's fields is among `sought`.
  private func search(for sought: inout SoughtValues, isSample: Bool, share: (TableName) -> Double) throws -> [Copy] {
    sought.settle()
    guard sought.count > 0 else { return [] }
    var copies: [Copy] = []
    for root in candidates.filter(\.isReadable).map(\.root).uniqued() {
      var evidence: [String: Evidence] = [:]
      for table in candidates where table.root == root && table.isReadable {
        try search(table, for: sought, isSample: isSample, adding: &evidence)
      }
      for (column, met) in evidence.sorted(by: { $0.key < $1.key }) {
        let isPartlyEncrypted = partlyEncrypted.contains(Place(table: root, column: column))
        let proven = met.found.filter { match, found in
          if isPartlyEncrypted {
            // Nothing lets the operator accept such a copy, so it takes a value that nobody else has.
            let original = fields[Int(match.field)]
            return match.distinctiveness == .unmistakable && (original.table != root || original.field.column != column)
          }
          let seen =
            Double(match.distinctiveness == .word ? met.words.count : met.values)
            * share(fields[Int(match.field)].table)
          let possible = match.distinctiveness == .word ? seen : min(seen, Double(sought.counts[match] ?? 0))
          return found.count >= Self.evidenceLimit || match.distinctiveness.provesCopy(found: found.count, of: possible)
        }
        guard let field = proven.keys.map(\.field).min() else { continue }
        let isInView = candidates.contains { $0.root == root && $0.isView }
        copies.append(
          Copy(
            table: root, column: column, original: fields[Int(field)], isPartlyEncrypted: isPartlyEncrypted,
            isInView: isInView))
      }
    }
    return copies
  }

  private func search(
    _ table: StoredTable, for sought: SoughtValues, isSample: Bool, adding evidence: inout [String: Evidence]
  ) throws {
    let columns = table.columns.map { Search.Column(name: $0.name, isBytes: $0.kind == .bytes) }
    var met = columns.map { evidence[$0.name] ?? Evidence() }
    var budget = isSample ? Self.sampledBytesPerTable : .max
    try tables.search(Search(in: table, columns: columns, isSample: isSample)) { position, value in
      guard value.bytes.count >= Distinctiveness.shortest else { return true }
      met[position].values += 1
      if met[position].words.count < 5 * Self.evidenceLimit, value.bytes.count < 20,
        Distinctiveness(of: value.bytes) == .word
      {
        met[position].words.insert(value.bytes.hashValue)
      }
      sought.search(value) { match, hash in
        if met[position].found[match, default: []].count < Self.evidenceLimit {
          met[position].found[match, default: []].insert(hash)
        }
      }
      budget -= value.bytes.count
      return budget > 0
    }
    for (column, found) in zip(columns, met) { evidence[column.name] = found }
  }

  private static func partlyEncryptedColumns(of table: ProtectedTable) -> [Place] {
    table.listedFields.filter { $0.twin == nil && ($0.condition != nil || $0.paths != nil) }.map {
      Place(table: table.name, column: $0.column)
    }
  }

  private static func unmentionedColumns(
    beside records: [ProtectedTable], adding others: Set<Place>, under policy: Policy?, in tables: Tables
  )
    throws -> [StoredTable]
  {
    let catalog = tables.catalog
    // A view of a column that has been reviewed adds nothing.
    let sources = records.map(\.name) + (policy?.reviewed ?? []).compactMap { catalog.table(named: $0.table.value) }
    return try tables.store.storedTables(sparingViewsOf: sources).compactMap { stored in
      let names = [stored.root, stored.name]
      let reviewed = (policy?.reviewed ?? []).filter {
        catalog.table(named: $0.table.value).map(names.contains) == true
      }
      let mentioned = reviewed.map(\.name.value) + records.filter { $0.name == stored.root }.flatMap(\.rewrittenColumns)
      var table = stored
      table.columns.removeAll { column in
        if others.contains(Place(table: stored.root, column: column.name)) { return false }
        return column.kind == .other || mentioned.contains { catalog.sameName($0, column.name) }
      }
      return table.columns.isEmpty || table.root == tables.state.ownerKeys?.name ? nil : table
    }
  }
}
