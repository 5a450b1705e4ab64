import FieldCrypto
import MigrationEngine
import MigrationPolicy
import StoreAPI
import Wording

/// What a policy should say of one table's columns that it does not mention yet.
struct Proposal {
  /// A twin would leave these columns in use, and so in plaintext, for ever.
  private static let permanentBlockers: [Finding.Code] = [.foreignKey, .partitionKey, .keyColumn, .alreadyEncrypted]

  private static let againstVersionColumn: [Finding.Code] = [.versionColumn, .wholeRowReader]

  let table: TableCatalog
  private let conventions: Conventions
  /// The table's settings, with the fields that it has already.
  private(set) var base: TablePolicy
  private(set) var candidates: [Candidate] = []
  /// Columns that are left out on purpose.
  var skipped: [(column: String, reason: String)] = []

  init(for table: TableCatalog, base: TablePolicy, under conventions: Conventions) {
    self.table = table
    self.conventions = conventions
    self.base = base
  }

  var listed: [Candidate] { candidates.filter { $0.blocker == nil } }

  /// The framework whose own table this is.
  var owner: Framework? { conventions.owner(of: table.name) }

  mutating func add(_ suspect: Suspect, from store: any Store) throws {
    var candidate = Candidate(suspect, in: table, under: conventions)
    // Rails can ignore letter case only by losing it, which is harmless where there is none to lose.
    if candidate.field.library?.isDeterministic == true, !candidate.normalization.isEmpty, table.isReadable {
      let name = SQLText.quote(candidate.column)
      candidate.field.library?.downcases = try !store.hasRows(in: table, where: "\(name) || '' <> lower(\(name))")
    }
    candidates.append(candidate)
  }

  /// The entry of a policy with what can be encrypted, and with the copies that cannot as reviewed.
  var entry: TablePolicy {
    var entry = base
    entry.fields += listed.map(\.field) + candidates.compactMap(\.review)
    return entry
  }

  mutating func addCopy(_ column: TableColumn, of original: String, kind: DataKind, from store: any Store) throws {
    skipped.removeAll { $0.column == column.name }
    if !candidates.contains(where: { $0.column == column.name }) {
      try add(Suspect(column: column, kind: kind, reason: "repeats values of \(original)".printable), from: store)
    }
    for index in candidates.indices where candidates[index].column == column.name {
      candidates[index].original = original
    }
  }

  /// A column that a trigger fills is sealed as its source is, or else cannot be.
  mutating func followTriggers(entryOf: (TableName) -> TablePolicy?) {
    for hazard in table.hazards {
      guard let source = hazard.source,
        let index = candidates.firstIndex(where: { $0.column == hazard.column && $0.blocker == nil })
      else { continue }
      let entry = entryOf(source.table)
      let name = SQLText.folded(source.column ?? candidates[index].column)
      guard let origin = entry?.fields.first(where: { SQLText.folded($0.name.value) == name }), origin.into == nil,
        origin.sensitivity != .low
      else {
        candidates[index].blocker = hazard.finding(in: table.name)
        continue
      }
      guard origin.library == nil, source.table != table.name else { continue }
      let prefix = entry?.context?.value ?? source.table.name
      candidates[index].field.context = origin.context ?? Located("\(prefix).\(origin.name.value)")
    }
  }

  mutating func blockAll(by finding: Finding) {
    for index in candidates.indices { candidates[index].blocker = candidates[index].blocker ?? finding }
  }

  /// Asks the planner until it has no objection. Each round changes some candidate's settings, or gives one up.
  mutating func resolve(on tables: Tables, by surveyor: Surveyor) throws {
    while !listed.isEmpty {
      let trial = try Trial(of: entry, on: tables, by: surveyor)
      let blockers = trial.blockers.filter { $0.code != .lengthRevealsValue }
      // Padded values are longer, so they are tried again.
      var hasChanged = false
      for index in candidates.indices {
        guard let size = trial.paddings[candidates[index].column] else { continue }
        candidates[index].field.pad = .multiple(of: size)
        hasChanged = true
      }
      if base.fields.isEmpty, base.versionColumn != nil,
        (trial.warnings + blockers).contains(where: { Self.againstVersionColumn.contains($0.code) })
      {
        base.versionColumn = nil
        continue
      }
      for index in candidates.indices where candidates[index].blocker == nil {
        hasChanged = try answer(blockers, for: &candidates[index], in: tables.catalog) || hasChanged
      }
      if !hasChanged { break }
    }
    try addModelLines(on: tables)
  }

  /// Also for a field that only lacks a column, since those lines are what brings it.
  private mutating func addModelLines(on tables: Tables) throws {
    let due = candidates.indices.filter {
      candidates[$0].field.library != nil && (candidates[$0].blocker == nil || candidates[$0].awaitsColumn)
    }
    guard !due.isEmpty else { return }
    var entry = base
    entry.fields += due.map { candidates[$0].field }
    let fields = try tables.planner(for: Policy(tables: [entry])).drafts.first?.record.fields ?? []
    for index in due {
      candidates[index].model = fields.first { $0.column == candidates[index].column }?.modelLines(in: table.name) ?? []
    }
  }

  private func answer(_ blockers: [Finding], for candidate: inout Candidate, in catalog: Catalog) throws -> Bool {
    let column = candidate.column
    let columns = [column, candidate.field.into?.value, ProtectedField.indexColumn(for: column)].compactMap(\.self)
    let own = blockers.filter { blocker in
      blocker.column.map { name in columns.contains { catalog.sameName($0, name) } } ?? true
    }
    guard let first = own.first else { return false }
    let permanent = own.first { $0.column == nil || Self.permanentBlockers.contains($0.code) }
    // To Prisma, a column that has become text is drift too, so only a document can do without its format.
    let keepsType = conventions.framework == .prisma
    if permanent == nil, candidate.field.library != nil, !keepsType || candidate.isDocument,
      let cause = own.first(where: { $0.code == .lossyFormat })
    {
      candidate.choose(nil, under: conventions)
      candidate.formatCause = cause
      if keepsType { candidate.field.paths = [try JSONPath("$.*")] }
    } else if permanent == nil, candidate.field.checks == .keep, own.contains(where: { $0.code == .checkConstraint }) {
      candidate.field.checks = .drop
    } else if permanent == nil, candidate.twinCause == nil, conventions.framework?.toleratesTwins != false {
      let names = (1...).lazy.map { "\(column)_ciphertext" + ($0 == 1 ? "" : "_\($0)") }
      candidate.field.into = names.first { name in !table.columns.contains { catalog.sameName($0.name, name) } }
        .map { Located($0) }
      candidate.twinCause = first
    } else {
      candidate.blocker = permanent ?? first
      candidate.twinCause = nil
      candidate.field.into = nil
    }
    return true
  }
}
