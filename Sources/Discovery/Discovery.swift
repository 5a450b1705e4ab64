import MigrationEngine
import MigrationPolicy
import StoreAPI
import Wording

/// The columns that look sensitive, and that the policy does not mention. It only reads, and needs no key.
package struct Discovery {
  /// One for each table that has something to say.
  private(set) var proposals: [Proposal] = []
  /// What could not be looked at.
  private(set) var warnings: [Finding] = []
  private(set) var examinedTables = 0
  private let tables: Tables
  private let surveyor: Surveyor

  var catalog: Catalog { tables.catalog }
  private var isCoreData: Bool { catalog.hazards.contains { $0.code == .coreData } }

  package static func of(_ database: OpenDatabase) throws -> Discovery {
    try database.runner.attempting { try Discovery(database) }
  }

  /// For a whole policy, which has to mention the columns that repeat its fields too.
  package static func withCopies(of database: OpenDatabase) throws -> Discovery {
    try database.runner.attempting {
      var discovery = try Discovery(database)
      // A copy that is listed may have copies of its own.
      while try discovery.addCopies() {}
      return discovery
    }
  }

  private init(_ database: OpenDatabase) throws {
    tables = database.tables
    surveyor = database.surveyor
    for name in catalog.names where !isCoreDataBookkeeping(name) {
      do {
        try examine(catalog.tables[name] ?? tables.refresh(name))
      } catch let error as StoreError where !error.isTransient {
        warnings.append(
          Finding(
            .unexaminedTable, name, nil, "could not be examined: \(error.message)",
            remedy: "look through its columns yourself"))
      }
    }
  }

  /// Adds what `plan --strict` has to say. A column that cannot be encrypted is only a warning, once a comment names it.
  package func enforce(on plan: inout Plan) {
    plan.warnings += warnings
    for proposal in proposals {
      for candidate in proposal.candidates {
        var finding = Finding(
          .unlistedSensitiveColumn, proposal.table.name, candidate.column,
          "looks sensitive (\(candidate.reason)), and the policy does not mention it",
          remedy: "list it under \(proposal.base.name.value) as `\(PolicyWriter.entry(for: candidate.field))`; "
            + "or, to leave it in plaintext, with `sensitivity: low`")
        guard let blocker = candidate.blocker else {
          plan.blockers.append(finding)
          continue
        }
        finding.message += "; it cannot be encrypted, since \(blocker.message)"
        let note = PolicyWriter.note(blocking: candidate.column, in: proposal.table.name)
        if tables.policy?.hasBlockedNote(note) == true {
          finding.message = "looks sensitive, and stays in plaintext: \(blocker.message)"
          finding.remedy = blocker.remedy
          plan.warnings.append(finding)
        } else {
          finding.remedy = "add the comment line `\(note)` to the policy; or, to make it fit: \(blocker.remedy)"
          plan.blockers.append(finding)
        }
      }
      plan.blockers += unmentionedFields(of: proposal.table.name).map {
        Finding(
          .unlistedSensitiveColumn, proposal.table.name, $0, "is encrypted, and the policy does not mention it",
          remedy: "list it again; or, to leave its new values in plaintext, with `sensitivity: low`")
      }
    }
  }

  /// False if there were none to add.
  private mutating func addCopies() throws -> Bool {
    let copies = try CopySearch.sample(under: Policy(tables: proposals.map(\.entry)), in: tables)
    var hasAdded = false
    for copy in copies {
      guard let table = catalog.tables[copy.table] else { continue }
      if !proposals.contains(where: { $0.table.name == copy.table }) {
        proposals.append(Proposal(for: table, base: try base(for: table)))
      }
      guard let index = proposals.firstIndex(where: { $0.table.name == copy.table }),
        !proposals[index].candidates.contains(where: { $0.column == copy.column && $0.isCopy })
      else { continue }
      let source = copy.original.table
      let column = copy.original.field.column
      let original = proposals.first { $0.table.name == source }?.candidates.first { $0.column == column }
      proposals[index].addCopy(
        copy.column, kind: original?.kind ?? .note, reason: "repeats values of \(source).\(column)".printable)
      try proposals[index].resolve(on: tables, by: surveyor)
      hasAdded = true
    }
    return hasAdded
  }

  private mutating func examine(_ table: TableCatalog) throws {
    let isOwnerKeys = table.name.name == OwnerKeyColumns.table && table[column: "wrapped_dek"] != nil
    guard !table.isPartOfAnother, !isOwnerKeys else { return }
    examinedTables += 1
    var proposal = Proposal(for: table, base: try base(for: table))
    let known =
      mentionedColumns(of: table.name) + (tables.state.protectedTable(named: table.name)?.rewrittenColumns ?? [])
    let columns = table.columns.filter { column in !known.contains { catalog.sameName($0, column.name) } }
    let classifier = Classifier(table, isCoreData: isCoreData)
    let sample = try sample(columns, of: table)
    for column in columns {
      let values = sample?.values[column.name]?.filter { $0.type != .blob }.compactMap { SampledText($0.bytes) }
      switch classifier.verdict(on: column, values: values ?? []) {
      case .sensitive(let kind, let reason):
        proposal.add(column.name, kind: kind, reason: reason, isOftenEmpty: sample?.isOftenEmpty(column.name) == true)
      case .skipped(let reason): proposal.skipped.append((column.name, reason))
      case nil: continue
      }
    }
    do {
      try proposal.resolve(on: tables, by: surveyor)
    } catch let error as StoreError where !error.isTransient {
      proposal.blockAll(
        by: Finding(
          .unexaminedTable, table.name, nil, "could not be planned: \(error.message)",
          remedy: "list its fields, and see what `\(command: .plan)` says"))
    }
    if !proposal.candidates.isEmpty || !proposal.skipped.isEmpty
      || tables.state.protectedTable(named: table.name) != nil
    {
      proposals.append(proposal)
    }
  }

  /// Nil where the rows are out of reach, which leaves the names to go by.
  private mutating func sample(_ columns: [TableColumn], of table: TableCatalog) throws -> RowSample? {
    let names = columns.filter { $0.type.encoding != .blob && !$0.isGenerated }.map(\.name)
    guard !names.isEmpty else { return nil }
    var cause = "it has no key to read them by"
    do {
      if let key = table.keys.first(where: { $0.isImplicit && !$0.isMoving }) ?? table.keys.first {
        return try RowSample(of: names, in: table, by: key, from: tables.store)
      }
    } catch let error as StoreError where !error.isTransient {
      cause = error.message
    }
    warnings.append(
      Finding(
        .unexaminedTable, table.name, nil, "was judged by its names, and not by its values: \(cause)",
        remedy: "look through its columns yourself"))
    return nil
  }

  private func isCoreDataBookkeeping(_ table: TableName) -> Bool {
    isCoreData && ["Z_", "ACHANGE", "ATRANSACTION", "ANSCK"].contains(where: table.name.hasPrefix)
  }

  /// The policy's entry, else the recorded settings, else those of a new table.
  private func base(for table: TableCatalog) throws -> TablePolicy {
    if let entry = tables.policyEntry(for: table.name) { return entry }
    let short = table.name.description
    let name = catalog.table(named: short) == table.name ? short : table.name.qualified
    if var record = tables.state.protectedTable(named: table.name) {
      record.fields.removeAll { $0.plaintext != .dropped && table[column: $0.column] == nil }
      return try record.policyEntry(named: name)
    }
    var entry = TablePolicy(name: Located(name), fields: [])
    entry.context = ownContext(for: table.name).map { Located($0) }
    // A column of that name is the application's, and a rollback would reset it.
    let isTaken = table.columns.contains { catalog.sameName($0.name, TablePolicy.defaultVersionColumn) }
    if isCoreData || isTaken { entry.versionColumn = nil }
    return entry
  }

  /// For a table whose name alone would bind its values as another's are.
  private func ownContext(for table: TableName) -> String? {
    let isTaken = tables.state.tables.flatMap(\.fields).contains { $0.context.hasPrefix(table.name + ".") }
    if isTaken { return "\(table.qualified)_\(tables.state.tables.count + 1)" }
    let hasNamesake = catalog.names.contains { $0 != table && $0.name == table.name }
    return hasNamesake && table.description != table.name ? table.qualified : nil
  }

  private func mentionedColumns(of table: TableName) -> [String] {
    let reviewed = tables.policy?.reviewed.filter { catalog.table(named: $0.table.value) == table } ?? []
    let fields = tables.policyEntry(for: table)?.fields ?? []
    return (reviewed.map(\.name) + fields.map(\.name) + fields.compactMap(\.into)).map(\.value)
  }

  private func unmentionedFields(of table: TableName) -> [String] {
    let mentioned = mentionedColumns(of: table)
    return (tables.state.protectedTable(named: table)?.fields ?? []).map(\.column).filter { column in
      catalog.tables[table]?[column: column] != nil && !mentioned.contains { catalog.sameName($0, column) }
    }
  }
}
