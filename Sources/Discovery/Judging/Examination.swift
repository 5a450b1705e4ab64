import MigrationEngine
import StoreAPI

/// A column that looks sensitive.
struct Suspect {
  var column: TableColumn
  var kind: DataKind
  var reason: String
  /// Whether it is a token by which the application will want to find the row.
  var isSearched = false
  var isOftenEmpty = false
  /// Whether the application encrypts some of its settings itself, and would then decrypt those twice.
  var isPartlySealed = false
}

/// What the names and a sample say of some columns of one table.
struct Examination {
  private(set) var suspects: [Suspect] = []
  /// Columns that are left out on purpose.
  private(set) var skipped: [(column: String, reason: String)] = []
  /// Set where the rows were out of reach, which leaves the names to go by.
  private(set) var warning: Finding?

  init(of columns: [TableColumn], in table: TableCatalog, under conventions: Conventions, from store: any SearchStore)
    throws
  {
    let classifier = Classifier(table, isCoreData: conventions.isCoreData)
    let settings = SettingsTable(table)
    let sample = try sample(columns.filter { !$0.isGenerated }, of: table, from: store)
    for column in columns {
      let values = sample?.values(of: column.name) ?? []
      var verdict = classifier.verdict(on: column, values: values)
      if values.isEmpty, conventions.hashesPasswords(in: column.name, of: table.name) {
        verdict = .skipped(reason: "the framework keeps hashes there, which need no encryption")
      }
      if verdict == nil, sample != nil,
        let kind = try settings.kind(in: column, from: store)
      {
        verdict = .sensitive(kind, reason: "\(kind.plural), by the names in their rows")
      }
      switch verdict {
      case .sensitive(let kind, let reason, let isSearched):
        suspects.append(
          Suspect(
            column: column, kind: kind, reason: reason, isSearched: isSearched,
            isOftenEmpty: sample?.isOftenEmpty(column.name) == true,
            isPartlySealed: settings.holdsValues(in: column) && values.contains { $0.sealedBy != nil }))
      case .skipped(let reason): skipped.append((column.name, reason))
      case nil: continue
      }
    }
  }

  private mutating func sample(_ columns: [TableColumn], of table: TableCatalog, from store: any SearchStore) throws
    -> RowSample?
  {
    guard !columns.isEmpty else { return nil }
    // Reading a foreign table would reach out to another server.
    var cause = "its rows are kept elsewhere"
    do {
      if !table.isRemote { return try RowSample(of: columns, in: table, from: store) }
    } catch let error as StoreError where !error.isTransient {
      cause = error.message
    }
    warning = Finding(
      .unexaminedTable, table.name, nil, "was judged by its names, and not by its values: \(cause)",
      remedy: "look through its columns yourself")
    return nil
  }
}

extension TableCatalog {
  fileprivate var isRemote: Bool { name.schema != nil && hazards.contains { $0.code == .unsupportedTable } }
}

extension Tables {
  /// Examines each of the application's tables, less the `known` columns and our own. Returns what could not be looked at.
  func examineAll(
    under conventions: Conventions, leavingOut known: (TableName) -> [String],
    _ body: (TableCatalog, Examination) throws -> Void
  ) throws -> [Finding] {
    var warnings: [Finding] = []
    for name in catalog.names where !conventions.isBookkeeping(name) {
      do {
        let table = try catalog.tables[name] ?? refresh(name)
        let isOwnerKeys = name.name == OwnerKeyColumns.table && table[column: "wrapped_dek"] != nil
        guard !table.isPartOfAnother, !isOwnerKeys else { continue }
        let known = known(name) + (state.protectedTable(named: name)?.rewrittenColumns ?? [])
        let columns = table.columns.filter { column in !known.contains { catalog.sameName($0, column.name) } }
        let examination = try Examination(of: columns, in: table, under: conventions, from: store)
        if let warning = examination.warning { warnings.append(warning) }
        try body(table, examination)
      } catch let error as StoreError where !error.isTransient {
        warnings.append(
          Finding(
            .unexaminedTable, name, nil, "could not be examined: \(error.message)",
            remedy: "look through its columns yourself"))
      }
    }
    return warnings
  }
}
