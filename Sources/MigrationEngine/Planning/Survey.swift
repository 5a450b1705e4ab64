import FieldCrypto
import MigrationPolicy
import StoreAPI
import Wording

/// The part of a plan that only the data can tell: sizes, conditions, version values and collisions.
package struct Survey {
  /// Half of the 2³² seals that random nonces allow under one key.
  private static let wornKeySeals = 1 << 31

  private let tables: Tables
  private let planner: Planner
  private let consent: Consent
  /// Whether to leave out the checks that always read every row.
  private let isBrief: Bool
  private let conditions: ConditionCheck
  package private(set) var plan: Plan
  private var findings: Findings
  private var values = 0
  /// By column, what would hide the lengths that are telling.
  package private(set) var paddings: [String: Int] = [:]
  /// For each table that has new fields, and can be read.
  private(set) var ciphertext: [TableName: StoredCiphertext] = [:]

  init(_ planner: Planner, of tables: Tables, isBrief: Bool, consent: Consent) {
    self.tables = tables
    self.planner = planner
    self.isBrief = isBrief
    self.consent = consent
    conditions = ConditionCheck(of: planner.drafts, state: tables.state, store: tables.store)
    plan = Plan(engine: tables.catalog.engine, database: tables.catalog.label, batchSize: tables.batchSize)
    findings = planner.findings
  }

  /// Comes once every table has been added.
  mutating func finish(creatingOwnerKeys creation: SchemaChange?, snapshotDirectory: String) {
    if let creation, let first = planner.drafts.firstIndex(where: \.record.hasOwners) {
      plan.tables[first].changes.insert(creation, at: 0)
    }
    if values > 0 { plan.disk.log += tables.catalog.logBytes }
    if let bytes = tables.catalog.scrubbedBytes, values > 0 {
      // Rows that grow leave their pages half empty, and the scrub's copy passes through the journal or the log.
      plan.disk.scrub = 3 * (bytes + plan.disk.growth)
    }
    checkKeyWear()
    checkSnapshotSpace(in: snapshotDirectory)
    plan.add(findings)
  }

  mutating func add(_ draft: TableDraft, measures: Bool) throws {
    let record = draft.record
    var table = try planner.steps.describe(.run, table: record, on: tables)
    table.key = draft.key?.names ?? []
    defer { plan.tables.append(table) }
    let edits = try draft.edits(in: tables.catalog)
    let locks = LockEstimate(limit: tables.reporter.pacer.limits.maxLock, catalog: tables.catalog)
    if !tables.vault.isDryRun { findings.blockers += locks.blockers(in: record.name, among: table.changes) }
    guard draft.table.isReadable, draft.widthHazards(in: tables.catalog).isEmpty else { return }
    let unusableConditions = try conditions.blockers(in: draft)
    findings.blockers += unusableConditions
    guard unusableConditions.isEmpty, measures else { return }
    let measure = isBrief ? nil : try measure(draft)
    for hazard in try confirmedSuspicions(in: draft, edits: edits) { findings.add(hazard, in: record.name) }
    for hazard in try CheckTrial(of: draft, in: tables, measure: measure).hazards() {
      findings.add(hazard, in: record.name)
    }
    if let key = draft.key, !draft.newFields.isEmpty { try examineNewFields(of: draft, by: key) }
    guard let measure else { return }
    table.rows = measure.rows
    table.rowsLeft = measure.rowsLeft
    tables.walker.rowCounts[record.name] = measure.rows
    table.setBatches(for: draft.newFields.isEmpty ? measure.rowsLeft : measure.rows, of: plan.batchSize)
    if case let growth = addDisk(of: draft, measure), growth > 0 {
      table.scrubSeconds = locks.scrubSeconds(of: draft.table.bytes + growth)
      if !tables.vault.isDryRun { findings.warnings += locks.warnings(in: record.name, scrubbing: table.scrubSeconds) }
    }
    let hazards = try collisions(in: draft) + oversizedValues(in: draft, measure) + draft.inexactValues(in: tables)
    for hazard in hazards { findings.add(hazard, in: record.name) }
  }

  private mutating func examineNewFields(of draft: TableDraft, by key: WalkKey) throws {
    if !isBrief, let missed = try RowCount.obstacle(toWalking: draft.table, by: key, in: tables.store) {
      return findings.blockers.append(missed)
    }
    if !isBrief { tables.walker.checkedKeys[draft.record.name] = key }
    let found =
      try consent.assumesPlaintext ? StoredCiphertext() : StoredCiphertext(in: draft, of: tables, isSample: isBrief)
    ciphertext[draft.record.name] = found
    let leaks = try LengthCheck.leaks(in: draft, tables: tables)
    for leak in leaks { paddings[leak.column] = leak.size }
    findings.blockers += found.blockers + leaks.map { $0.blocker(in: draft.record.name) }
  }

  private func measure(_ draft: TableDraft) throws -> TableMeasure {
    do {
      return try tables.store.measure(measuredColumns(of: draft), in: draft.table)
    } catch let error as StoreError where !error.isTransient {
      guard let condition = draft.writtenConditions.first else { throw error }
      throw PolicyError(
        "a `when` of \(draft.record.name) fails on its rows: \(error.message)",
        hint: "write it so that it is true or false for every row", at: condition.location)
    }
  }

  private func measuredColumns(of draft: TableDraft) -> [MeasuredColumn] {
    let fields = draft.record.listedFields.map { field in
      let twin = field.twin.flatMap { draft.table[column: $0]?.name }
      // Where nothing marks a sealed value, only the state can tell whether the field is done.
      let isDone =
        field.prefix == nil && twin == nil && !draft.startingFields.contains(field.column) && !draft.widensScope
      return MeasuredColumn(
        name: field.plaintext == .dropped ? field.storedColumn : field.column,
        condition: isDone ? "1 = 0" : field.sealingCondition, twin: twin, prefix: field.prefix)
    }
    let names = Set(fields.map(\.name))
    let neighbours = draft.table.indexes.filter { $0.longestEntry != nil }.map(\.storedColumns)
      .filter { !names.isDisjoint(with: $0) }.joined().filter { !names.contains($0) }
    return fields + neighbours.uniqued().map { MeasuredColumn(name: $0, isField: false) }
  }

  /// Returns by how much the table grows.
  private mutating func addDisk(of draft: TableDraft, _ measure: TableMeasure) -> Int {
    var growth = 0
    for field in draft.record.listedFields {
      guard let size = measure.columns[field.column] else { continue }
      values += size.values
      growth += size.values * (field.sealedSize(of: 0) + (field.lookup == nil ? 0 : 150))
      growth += size.bytes / 3 + (field.twin == nil ? 0 : size.bytes)
      if draft.newFields.contains(field.column) { plan.disk.snapshot += size.bytes + 5 * size.values }
    }
    if !draft.newFields.isEmpty { plan.disk.snapshot += measure.rows * 16 * max(draft.record.key.count, 1) }
    plan.disk.growth += growth
    // Tables are rewritten one at a time.
    guard growth > 0 else { return 0 }
    plan.disk.scrub = max(plan.disk.scrub, draft.table.bytes + growth)
    if tables.catalog.scrubbedBytes == nil {
      // The old rows stay until the scrub. The log takes the old pages, the new rows and the scrub's copy.
      plan.disk.log += draft.table.bytes + 3 * (draft.table.bytes + growth)
    }
    return growth
  }

  private func confirmedSuspicions(in draft: TableDraft, edits: [SchemaEdit]) throws -> [Hazard] {
    let suspicions = draft.suspicions(recorded: tables.state.tables.first { $0.id == draft.record.id }, edits: edits)
    func isMet(_ condition: String) throws -> Bool { try tables.store.hasRows(in: draft.table, where: condition) }
    // One scan clears them all, as it usually does.
    guard !suspicions.isEmpty, try isMet(suspicions.map(\.condition).joined(separator: " OR ")) else { return [] }
    return try suspicions.filter { try isMet($0.condition) }.map(\.hazard)
  }

  private func collisions(in draft: TableDraft) throws -> [Hazard] {
    try draft.mirroredIndexes.compactMap { index, fields in
      let lookups = Dictionary(fields.map { ($0.column, $0.lookup?.normalize ?? []) }) { first, _ in first }
      // Only plaintext can be compared here. A collision among values that are sealed already is reported by row.
      let arePlain = fields.allSatisfy { draft.newFields.contains($0.column) }
      guard arePlain,
        case let count = try tables.store.countCollisions(in: draft.table, under: index, lookups: lookups),
        count > 0
      else { return nil }
      return .blocker(
        .lookupCollision, fields[0].column, .always,
        "has \(count.counting("set")) of values that are equal once normalized, which \(index.name) would then forbid",
        remedy: "merge those rows, or take steps out of `normalize`")
    }
  }

  private func oversizedValues(in draft: TableDraft, _ measure: TableMeasure) -> [Hazard] {
    func longest(_ column: String) -> Int {
      guard let size = measure.columns[column], size.values > 0 else { return 0 }
      guard let field = draft.field(column), field.isListed, field.twin == nil else { return size.longest }
      return field.sealedSize(of: size.longest)
    }
    return draft.record.listedFields.flatMap { field -> [Hazard] in
      guard let size = measure.columns[field.column], size.values > 0 else { return [] }
      if field.sealedSize(of: size.longest) > tables.catalog.longestValue {
        let limit = tables.catalog.longestValue.byteSize
        return [
          .blocker(
            .valueTooLarge, field.column, .always,
            "has a value of \(size.longest.byteSize), which would pass the limit of \(limit) once encrypted",
            remedy: "leave such rows out with `when`, or move the value out of the database")
        ]
      }
      if let memory = Memory.shortfall(forValueOf: size.longest) {
        return [
          .blocker(
            .valueTooLarge, field.column, .always,
            "has a value of \(size.longest.byteSize), which takes up to \(memory.needed.byteSize) of memory, and this process may have \(memory.allowed.byteSize)",
            remedy: "run it with more memory, or leave such rows out with `when`")
        ]
      }
      return draft.table.indexes.filter { field.twin == nil && $0.storedColumns.contains(field.column) }.compactMap {
        index in
        guard let limit = index.longestEntry, index.storedColumns.map(longest).reduce(0, +) > limit else { return nil }
        return .blocker(
          .indexOverflow, field.column, .inPlace,
          "has a value that, encrypted, is too long for the index \(index.name) (\(limit.counting("byte")))",
          remedy: Advice(index.removal))
      }
    }
  }

  private mutating func checkKeyWear() {
    guard case let seals = (tables.state.key?.seals ?? 0) + values, seals > Self.wornKeySeals else { return }
    findings.warnings.append(
      Finding(
        .keyWear, "the key will have sealed \(seals.grouped) values; random nonces are good for about 4 billion",
        remedy: "move to a new key with `\(command: .rotate)`, and count the application's own writes too"))
  }

  private mutating func checkSnapshotSpace(in directory: String) {
    var folder = URL(filePath: directory)
    while !FileManager.default.fileExists(atPath: folder.path) && folder.path.count > 1 {
      folder.deleteLastPathComponent()
    }
    let free = (try? FileManager.default.attributesOfFileSystem(forPath: folder.path))?[.systemFreeSize] as? UInt64
    guard let free, free < plan.disk.snapshot else { return }
    findings.warnings.append(
      Finding(
        .diskSpace,
        "the snapshot needs \(plan.disk.snapshot.byteSize), and \(folder.path) has \(Int(free).byteSize) free",
        remedy: "name another folder with \(option: .snapshotDir)"))
  }
}

extension TableIndex {
  fileprivate var storedColumns: [String] { terms.compactMap(\.column) + included }
}

extension ProtectedField {
  /// An upper bound, with room for a type's name and a row key of ordinary length.
  fileprivate func sealedSize(of bytes: Int) -> Int {
    let content = Padding(toMultipleOf: pad)?.paddedCount(of: bytes) ?? bytes
    let overhead = EnvelopeFormat.overhead(context: bind == .unbound ? nil : context, isPadded: pad != nil)
    return overhead + 12 + (bind == .row ? 64 : 0) + (content * 4 + 2) / 3
  }
}
