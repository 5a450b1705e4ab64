import MigrationEngine
import MigrationPolicy
import PolicyYAML
import StoreAPI
import Wording

/// What a policy should say of one table's columns that it does not mention yet.
struct Proposal {
  /// A column that looks sensitive.
  struct Candidate {
    var field: FieldPolicy
    var kind: DataKind
    var reason: String
    /// What keeps it from being encrypted in place, and so gave it a twin.
    var twinCause: Finding?
    /// What keeps it from being encrypted at all.
    var blocker: Finding?

    /// Whether it repeats a listed field, and so has to be mentioned even if it cannot be encrypted.
    var isCopy = false

    var column: String { field.name.value }

    /// The entry that leaves a copy in plaintext, where nothing else can be done with it.
    var review: FieldPolicy? {
      guard isCopy, blocker != nil else { return nil }
      var reviewed = FieldPolicy(name: field.name)
      reviewed.sensitivity = .low
      return reviewed
    }
  }

  /// A twin would leave these columns in use, and so in plaintext, for ever.
  private static let permanentBlockers: [Finding.Code] = [.foreignKey, .partitionKey, .keyColumn, .alreadyEncrypted]

  private static let againstVersionColumn: [Finding.Code] = [.versionColumn, .wholeRowReader]

  let table: TableCatalog
  /// The table's settings, with the fields that it has already.
  private(set) var base: TablePolicy
  private(set) var candidates: [Candidate] = []
  /// Columns that are left out on purpose.
  var skipped: [(column: String, reason: String)] = []

  init(for table: TableCatalog, base: TablePolicy) {
    self.table = table
    self.base = base
  }

  var listed: [Candidate] { candidates.filter { $0.blocker == nil } }

  mutating func add(_ column: String, kind: DataKind, reason: String, isOftenEmpty: Bool = false) {
    var field = FieldPolicy(name: Located(column))
    let terms = table.indexes.filter { $0.isUnique && $0.isValid }.flatMap(\.terms).filter { $0.column == column }
    if !terms.isEmpty { field.lookup = FieldPolicy.Lookup(normalize: terms.compactMap(\.needs).uniqued()) }
    field.sensitivity = kind.sensitivity
    let isTestedForEmpty = table.indexes.contains {
      $0.testsOnlyForEmpty(column, bracketsQuote: table.dialect.bracketsQuote)
    }
    if isOftenEmpty || isTestedForEmpty || table[column: column]?.defaultsToEmpty == true { field.empty = .keep }
    var candidate = Candidate(field: field, kind: kind, reason: reason)
    // To a policy, two spellings of one letter are the same name.
    let isAmbiguous = table.columns.count { $0.name == column } > 1
    if isAmbiguous
      || [column, base.name.value].contains(where: {
        $0.allSatisfy(\.isWhitespace) || $0.quotedForYAML.utf8.count > 1000
      })
    {
      candidate.blocker = Finding(
        .columnConflict, table.name, column, "has a name that a policy cannot hold", remedy: "rename it")
    }
    candidates.append(candidate)
  }

  /// The entry of a policy with what can be encrypted, and with the copies that cannot as reviewed.
  var entry: TablePolicy {
    var entry = base
    entry.fields += listed.map(\.field) + candidates.compactMap(\.review)
    return entry
  }

  mutating func addCopy(_ column: String, kind: DataKind, reason: String) {
    skipped.removeAll { $0.column == column }
    if !candidates.contains(where: { $0.column == column }) { add(column, kind: kind, reason: reason) }
    for index in candidates.indices where candidates[index].column == column { candidates[index].isCopy = true }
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
        hasChanged = answer(blockers, for: &candidates[index], in: tables.catalog) || hasChanged
      }
      if !hasChanged { return }
    }
  }

  private func answer(_ blockers: [Finding], for candidate: inout Candidate, in catalog: Catalog) -> Bool {
    let column = candidate.column
    let columns = [column, candidate.field.into?.value, ProtectedField.indexColumn(for: column)].compactMap(\.self)
    let own = blockers.filter { blocker in
      blocker.column.map { name in columns.contains { catalog.sameName($0, name) } } ?? true
    }
    guard let first = own.first else { return false }
    let permanent = own.first { $0.column == nil || Self.permanentBlockers.contains($0.code) }
    if permanent == nil, candidate.field.checks == .keep, own.contains(where: { $0.code == .checkConstraint }) {
      candidate.field.checks = .drop
    } else if permanent == nil, candidate.twinCause == nil {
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
