import Dispatch
import FieldCrypto
import Primitives
import StoreAPI
import Synchronization

/// Starts or resumes walks, and shares their key ranges among jobs.
package final class Walker {
  private let store: any Store
  private let pacer: Pacer
  private let batchSize: Int
  private let unsaved = UnsavedProgress()
  /// As they stood when the phase began; read once, since a schema may have hundreds of tables.
  private var saved: [Phase: [Checkpoint]] = [:]
  var rowCounts: [TableName: Int] = [:]
  /// The keys that this command has found to reach every row.
  var checkedKeys: [TableName: WalkKey] = [:]

  init(store: any Store, pacer: Pacer, batchSize: Int) {
    self.store = store
    self.pacer = pacer
    self.batchSize = batchSize
  }

  /// Walks the whole table, or `range` of it.
  package func run(_ walk: Walk, over range: KeyRange? = nil) throws -> Tally {
    let rows = try store.rows(walk.layout.selection)
    defer { rows.close() }
    let signature = try walk.signature()
    var parts = try resumedParts(of: walk, signature: signature)
    if parts.isEmpty {
      let range = try range ?? KeyRange(through: rows.lastKey())
      let isCounted = range.after == nil && range.through != nil && !walk.isSilent
      parts = [
        Checkpoint(
          phase: walk.phase.rawValue, tableID: walk.layout.table.id, signature: signature, range: range,
          isDone: range.through == nil, rowsTotal: isCounted ? try count(rows, in: walk.layout) : 0,
          tally: Tally(fields: walk.layout.slots.count))
      ]
    }
    let siblings = try walk.savesCheckpoints ? siblings(for: parts) : []
    defer { for sibling in siblings { sibling.close() } }
    parts = try split(parts, of: walk, into: siblings.count + 1, using: rows)
    var tally = Tally(fields: walk.layout.slots.count)
    for part in parts.filter(\.isDone).map(\.tally) + (try work(through: parts, of: walk, rows, siblings)) {
      tally.add(part)
    }
    return tally
  }

  /// Totals serve progress alone, so one count of a table does for every phase of a command.
  func count(_ rows: any RowAccess, of table: TableName) throws -> Int {
    let count = try rowCounts[table] ?? rows.count()
    rowCounts[table] = count
    return count
  }

  private func count(_ rows: any RowAccess, in layout: TableLayout) throws -> Int {
    try !layout.selection.isNarrowed ? count(rows, of: layout.table.name) : rows.count()
  }

  /// Keeps what a stopped command has read, if the database will still take it.
  func saveProgress() { try? unsaved.save(to: store) }

  /// Makes the next walk go by what is stored.
  func forgetUnsaved() {
    unsaved.forgetAll()
    saved = [:]
  }

  /// Forgets every checkpoint of `phases`. The caller holds the transaction.
  func clear(_ phases: [Phase], of table: Int? = nil) throws {
    forgetUnsaved()
    let prefixes = phases.map { "\($0.rawValue)/" + (table.map { "\($0)/" } ?? "") }
    for record in try store.records(in: .checkpoints) where prefixes.contains(where: record.name.hasPrefix) {
      try store.removeRecord(named: record.name, from: .checkpoints)
    }
  }

  func hasCheckpoints(of phase: Phase) throws -> Bool {
    try store.all(Checkpoint.self).contains { $0.phase == phase.rawValue }
  }

  private func resumedParts(of walk: Walk, signature: String) throws -> [Checkpoint] {
    guard walk.savesCheckpoints else { return [] }
    let all = try saved[walk.phase] ?? store.all(Checkpoint.self).filter { $0.phase == walk.phase.rawValue }
    saved[walk.phase] = all
    let parts = all.filter { $0.tableID == walk.layout.table.id }.sorted { $0.part < $1.part }
    let width = Tally(fields: walk.layout.slots.count).fields.count
    let areOurs = try parts.enumerated().allSatisfy { number, part in
      try part.part == number && part.signature == signature && part.tally.fields.count == width
        && part.isVouched(by: walk.vouchingKey)
    }
    if areOurs { return parts }
    try store.transaction { for part in parts { try store.remove(part) } }
    return []
  }

  private func rowsLeft(in parts: [Checkpoint]) -> Int {
    parts.allSatisfy(\.isDone) ? 0 : parts.reduce(parts[0].rowsTotal) { $0 - $1.tally.rows }
  }

  private func siblings(for parts: [Checkpoint]) throws -> [any Store] {
    let jobs = min(pacer.limits.jobs, rowsLeft(in: parts) / batchSize)
    return try (1..<max(jobs, 1)).compactMap { _ in try store.sibling() }
  }

  /// Cuts the unfinished ranges until each job has one. The cuts are saved together, so no key can fall between them.
  private func split(_ parts: [Checkpoint], of walk: Walk, into jobs: Int, using rows: any RowAccess) throws
    -> [Checkpoint]
  {
    let open = parts.indices.filter { !parts[$0].isDone }
    guard !open.isEmpty, open.count < jobs else { return parts }
    let pieces = (jobs + open.count - 1) / open.count
    let size = rowsLeft(in: parts) / (open.count * pieces)
    var parts = parts
    for var index in open {
      for _ in 1..<pieces {
        guard let cut = try rows.key(atOffset: max(size - 1, 0), in: parts[index].range),
          cut != parts[index].range.through
        else { break }
        var rest = parts[index]
        rest.part = parts.count
        rest.range.after = cut
        rest.tally = Tally(fields: rest.tally.fields.count)
        parts[index].range.through = cut
        index = parts.count
        parts.append(rest)
      }
    }
    try store.transaction { for part in parts { try store.put(part.vouched(by: walk.vouchingKey)) } }
    return parts
  }

  private func work(through parts: [Checkpoint], of walk: Walk, _ rows: any RowAccess, _ siblings: [any Store]) throws
    -> [Tally]
  {
    let progress = WalkProgress(parts)
    let tallies = Mutex<[Tally]>([])
    func job(on store: any Store, rows: any RowAccess) throws {
      while let part = progress.nextPart() {
        let loop = BatchLoop(
          walk, from: part, store: store, rows: rows, batchSize: batchSize, pacer: pacer, progress: progress,
          unsaved: unsaved)
        let tally = try loop.run()
        tallies.withLock { $0.append(tally) }
      }
    }
    let group = DispatchGroup()
    for sibling in siblings {
      // Each job has its own connection, transform and buffers; what they share is behind a lock.
      nonisolated(unsafe) let body = {
        let rows = try sibling.rows(walk.layout.selection)
        defer { rows.close() }
        try job(on: sibling, rows: rows)
      }
      DispatchQueue(label: "migrator.job").async(group: group) {
        do { try body() } catch { progress.fail(with: error) }
      }
    }
    do { try job(on: store, rows: rows) } catch { progress.fail(with: error) }
    group.wait()
    if let failure = progress.failure { throw failure }
    return tallies.withLock { $0 }
  }
}

extension Walk {
  fileprivate func signature() throws -> String {
    let selection = layout.selection
    let settings =
      layout.slots.map { "\($0.field.foreign.rawValue) \($0.field.isListed) \($0.field.plaintext.rawValue)" }
      + layout.slots.compactMap { $0.field.pad.map { "pad \($0)" } }
      + (selection.isInStorageOrder ? ["in storage order"] : [])
    let parts = [
      selection.key.names, selection.columns.map(\.name), selection.conditions, settings, [layout.consent.signature],
    ]
    let text = parts.map { $0.joined(separator: "\0") }.joined(separator: "\n")
    return try Hex.string(Digest.hash(ArraySlice(text.utf8)).prefix(8))
  }
}
