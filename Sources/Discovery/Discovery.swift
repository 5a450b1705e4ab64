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
  let conventions: Conventions
  private let tables: Tables
  private let surveyor: Surveyor

  var catalog: Catalog { tables.catalog }

  package static func of(_ database: OpenDatabase) throws -> Discovery {
    try database.runner.attempting {
      var discovery = try Discovery(database)
      discovery.followTriggers()
      return discovery
    }
  }

  /// For a whole policy, which has to mention the columns that repeat its fields too.
  package static func withCopies(of database: OpenDatabase) throws -> Discovery {
    try database.runner.attempting {
      var discovery = try Discovery(database)
      // A copy that is listed may have copies of its own.
      while try discovery.addCopies() {}
      discovery.followTriggers()
      return discovery
    }
  }

  private init(_ database: OpenDatabase) throws {
    tables = database.tables
    surveyor = database.surveyor
    conventions = try Conventions(of: tables)
    warnings = try tables.examineAll(under: conventions, leavingOut: tables.mentionedColumns) { try add($1, of: $0) }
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

  private mutating func followTriggers() {
    let tables = tables
    for index in proposals.indices {
      let drafted = proposals
      proposals[index].followTriggers { table in
        drafted.first { $0.table.name == table }?.entry ?? tables.policyEntry(for: table)
      }
    }
  }

  /// False if there were none to add.
  private mutating func addCopies() throws -> Bool {
    let copies = try CopySearch.sample(under: Policy(tables: proposals.map(\.entry)), in: tables)
    var hasAdded = false
    for copy in copies {
      guard let table = catalog.tables[copy.table], let repeating = table[column: copy.column] else { continue }
      if !proposals.contains(where: { $0.table.name == copy.table }) {
        proposals.append(Proposal(for: table, base: try base(for: table), under: conventions))
      }
      guard let index = proposals.firstIndex(where: { $0.table.name == copy.table }),
        !proposals[index].candidates.contains(where: { $0.column == copy.column && $0.original != nil })
      else { continue }
      let source = copy.original.table
      let column = copy.original.field.column
      let original = proposals.first { $0.table.name == source }?.candidates.first { $0.column == column }
      try proposals[index].addCopy(
        repeating, of: "\(source).\(column)", kind: original?.kind ?? .note, from: tables.store)
      try proposals[index].resolve(on: tables, by: surveyor)
      hasAdded = true
    }
    return hasAdded
  }

  private mutating func add(_ examination: Examination, of table: TableCatalog) throws {
    examinedTables += 1
    var proposal = Proposal(for: table, base: try base(for: table), under: conventions)
    proposal.skipped = examination.skipped
    for suspect in examination.suspects { try proposal.add(suspect, from: tables.store) }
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
    if conventions.framework != nil || isTaken { entry.versionColumn = nil }
    return entry
  }

  /// For a table whose name alone would bind its values as another's are.
  private func ownContext(for table: TableName) -> String? {
    let isTaken = tables.state.tables.flatMap(\.fields).contains { $0.context.hasPrefix(table.name + ".") }
    if isTaken { return "\(table.qualified)_\(tables.state.tables.count + 1)" }
    let hasNamesake = catalog.names.contains { $0 != table && $0.name == table.name }
    return hasNamesake && table.description != table.name ? table.qualified : nil
  }

  private func unmentionedFields(of table: TableName) -> [String] {
    let mentioned = tables.mentionedColumns(of: table)
    return (tables.state.protectedTable(named: table)?.fields ?? []).map(\.column).filter { column in
      catalog.tables[table]?[column: column] != nil && !mentioned.contains { catalog.sameName($0, column) }
    }
  }
}

extension Tables {
  /// Those that the policy leaves in plaintext on purpose.
  func reviewedColumns(of table: TableName) -> [String] {
    policy?.reviewed.filter { catalog.table(named: $0.table.value) == table }.map(\.name.value) ?? []
  }

  fileprivate func mentionedColumns(of table: TableName) -> [String] {
    let fields = policyEntry(for: table)?.fields ?? []
    return reviewedColumns(of: table) + (fields.map(\.name) + fields.compactMap(\.into)).map(\.value)
  }
}
