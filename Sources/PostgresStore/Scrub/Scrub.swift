import StoreAPI
import Wording

/// Replaces every copy of the old values that SQL can reach, then has the server rewrite the files that held them.
///
/// VACUUM and ANALYZE only warn when they skip a table, so each step is judged by its effect. A step that fails is a
/// shortfall of its table, and the others go on.
final class Scrub {
  /// A rewrite that is estimated to take longer is made online, where it can be.
  private static let unnoticed = 0.1
  private static let onlineAttempts = 3
  /// One that is estimated to take this many times the limit would only hold up the application for nothing.
  private static let hopeless = 20.0

  private let server: Server
  private let limit: LockLimit
  private let wait: (String) throws -> Void
  private var shortfalls: [ScrubResult.Shortfall] = []
  /// The connection whose open transaction pg_repack would wait for.
  var claim: RunnerClaim?

  init(server: Server, lockLimit: Double?, wait: @escaping (String) throws -> Void) {
    self.server = server
    limit = LockLimit(server: server, seconds: lockLimit)
    self.wait = wait
  }

  func perform(_ request: ScrubRequest) throws -> ScrubResult {
    try Staging.dropAll(on: server)
    let mark = try request.mark ?? replaceCopies(of: request.targets)
    let isOnlyRewritingLeft = shortfalls.isEmpty
    // The catalogs come first: they are small, and without them no table is clean.
    for catalog in try Heap.statistics(on: server) where mark.files[catalog.name] != nil {
      try rewrite(catalog, since: mark, for: nil)
    }
    for target in request.targets {
      if let shards = try Shards(of: target.table, on: server) {
        try step(
          "the shards of \(target.table) keep old values", for: target.table,
          alternative: "spread the table over more workers"
        ) {
          try patiently(ShardScrub(shards, within: limit).perform)
        }
        continue
      }
      for part in try Heap.parts(of: target.table.sql, on: server) { try rewrite(part, since: mark, for: target.table) }
    }
    try checkpoint()
    return ScrubResult(shortfalls: shortfalls, mark: isOnlyRewritingLeft ? mark : nil)
  }

  /// To rewrite the statistics holds up every query's planning, so that is done only if they have sampled the table.
  func perform(on table: StateTable) throws {
    let parts = try Heap.parts(of: table.sql, on: server)
    guard parts.allSatisfy(\.isOurs) else { throw StoreError(.other, "this role does not own it") }
    let sampled = try parts.filter { part in try patiently(Samples(heap: part, server: server).wereTaken) }
    for part in sampled { try replaceSamples(of: part, in: nil, for: nil) }
    let heaps = try parts + (sampled.isEmpty ? [] : Heap.statistics(on: server).filter(\.isOurs))
    let mark = try mark(heaps)
    for heap in heaps { try rewrite(heap, since: mark, for: nil) }
    if let finding = shortfalls.first?.finding { throw StoreError(.other, finding.message) }
  }

  func refreshViews(of table: TableName) throws -> [Finding] {
    for view in try StoredCopies(server: server).views(of: table) {
      guard try !refresh(view, for: table), shortfalls.last?.needsLongerLock == true else { continue }
      shortfalls[shortfalls.count - 1].finding = Finding(
        .lockTooLong, "\(view.name) still holds ciphertext: a refresh would lock it for too long",
        remedy: "in a quiet hour: REFRESH MATERIALIZED VIEW \(view.name)")
    }
    return shortfalls.map(\.finding)
  }

  /// Leaves the old values only in dead rows, and returns the files that hold those.
  private func replaceCopies(of targets: [ScrubRequest.Target]) throws -> ScrubMark {
    let catalogs = try Heap.statistics(on: server)
    var mayHoldSamples = try server.hasWorkers || catalogs.allSatisfy(\.isOurs) || Samples.wereDeleted(on: server)
    var parts: [Heap] = []
    for target in targets {
      let own = try Heap.parts(of: target.table.sql, on: server)
      let views = try StoredCopies(server: server).views(of: target.table)
      let refreshed = try views.filter { try refresh($0, for: target.table) }
      for heap in try own + Heap.ancestors(of: target.table.sql, on: server) + refreshed {
        try step("\(heap.name) keeps its old samples", for: target.table) {
          // Samples that a role cannot clear away are better not taken.
          guard try patiently(Samples(heap: heap, server: server).wereTaken) || mayHoldSamples else { return }
          mayHoldSamples = true
          try replaceSamples(of: heap, in: heap.isView ? nil : target.columns, for: target.table)
        }
      }
      parts += own
    }
    return try mark(parts + (mayHoldSamples ? catalogs : []))
  }

  /// The files are looked up last, so that one which was written before the mark is never taken for a later one.
  private func mark(_ heaps: [Heap]) throws -> ScrubMark {
    let horizon = try Horizon(on: server)
    var mark = ScrubMark(transaction: horizon.transaction, files: [:])
    for heap in heaps { mark.files[heap.name] = try horizon.standing(of: heap.name).file }
    return mark
  }

  /// A refresh that is not concurrent writes a new file, and drops the old one. Returns whether it is up to date.
  @discardableResult
  private func refresh(_ view: Heap, for table: TableName) throws -> Bool {
    guard view.isPopulated else { return true }
    let refresh = "REFRESH MATERIALIZED VIEW \(view.name)"
    let emptying = "empty it until the scrub is done: \(refresh) WITH NO DATA"
    return try step("\(view.name) keeps the values as they were", for: table, alternative: emptying) {
      try patiently {
        do {
          try limit.run(refresh)
        } catch let error as StoreError where !error.isTransient {
          // An error with a hint is about privileges or space. Any other comes from the view's query or its indexes.
          let dropping =
            "drop it, or redefine it and its indexes so that they accept ciphertext: DROP MATERIALIZED VIEW"
          let remedy: Advice = error.hint.map { "\($0); or as its owner, \(emptying)" } ?? "\(dropping) \(view.name)"
          throw StoreError(.other, "it cannot be refreshed: \(error.message)", hint: remedy)
        }
      }
    }
  }

  private func replaceSamples(of heap: Heap, in columns: [String]?, for table: TableName?) throws {
    let samples = Samples(heap: heap, server: server)
    let failure = "pg_stats keeps old samples of \(heap.name)"
    guard heap.isOurs else {
      guard try patiently(samples.wereTaken) else { return }
      return fallShort("\(failure): this role does not own it", remedy: "connect as the database's owner", for: table)
    }
    if try patiently({ try samples.replace(of: columns) }) { return }
    fallShort(
      "\(failure): ANALYZE finds no rows to sample in their place",
      remedy: "let it have some, or run as a superuser: \(samples.removal.joined(separator: "; "))", for: table)
  }

  /// Done once it has a new file, and its frozen horizon shows that no old row was copied into it.
  /// `table` is nil for a relation that serves them all.
  private func rewrite(_ heap: Heap, since mark: ScrubMark, for table: TableName?) throws {
    guard heap.file != nil else { return }
    let horizon = Horizon(at: mark.transaction, on: server)
    // One that the mark does not know, such as a partition that was attached since, has to be rewritten now.
    let oldFile = mark.files[heap.name] ?? heap.file
    func isClean() throws -> Bool {
      let standing = try horizon.standing(of: heap.name)
      return standing.file != oldFile && standing.isPast
    }
    if try isClean() { return }
    let vacuum = "VACUUM FULL \(heap.name)"
    let byHand = "once older transactions have ended, run as the database's owner: \(vacuum)"
    let online =
      table == nil
      ? "" : "install pg_repack, the extension and a client of its version, which need a key and no pooler; or, "
    try step("\(heap.name) keeps old values in its files", for: table, alternative: online + byHand) {
      guard heap.isOurs else { throw StoreError(.other, "this role may not rewrite it", hint: Advice(byHand)) }
      if let table, let seconds = limit.seconds {
        let estimate = try Double(heap.bytes(on: server)) / LockClock.rewriteRate
        if estimate > min(seconds, Self.unnoticed), try repack(heap, of: table) { return }
        if estimate > Self.hopeless * seconds { throw LockLimit.Exceeded(seconds: seconds) }
      }
      while true {
        while let holder = try horizon.holder(ofCatalog: heap.name.hasPrefix("pg_")) { try wait(holder) }
        try patiently {
          try heap.awaitMaintenance(on: server)
          try limit.runAlone(vacuum)
        }
        if try isClean() { return }
        try wait("an older transaction still needs its old rows")
      }
    }
  }

  /// It copies only the rows that are live, however old a transaction is about. Returns whether the table has a new file.
  private func repack(_ heap: Heap, of table: TableName) throws -> Bool {
    guard let repack = try Repack(on: server), try repack.takes(heap) else { return false }
    try claim?.connection.execute("SET LOCAL application_name = 'pg_repack'")
    defer { _ = try? claim?.connection.execute("SET LOCAL application_name TO DEFAULT") }
    for _ in 1...Self.onlineAttempts {
      try patiently { try heap.awaitMaintenance(on: server) }
      let file = try Heap.parts(of: heap.name, on: server).first?.file
      let succeeded = try repack.rewrite(heap, within: limit, wait: wait)
      try patiently { try Repack.clear([table], within: limit) }
      if succeeded, try Heap.parts(of: heap.name, on: server).first?.file != file { return true }
      try wait("pg_repack could not get its lock on \(heap.name)")
    }
    return false
  }

  /// The replaced files are emptied at once; a checkpoint removes them.
  private func checkpoint() throws {
    let isAllowed = try server.run(
      "SELECT current_setting('is_superuser')::boolean OR pg_has_role(to_regrole('pg_checkpoint'), 'USAGE')"
    ).isTrue
    if isAllowed { try server.run("CHECKPOINT") }
  }

  /// Returns whether `body` succeeded. `alternative` is a way to do without a longer lock.
  @discardableResult
  private func step(_ failure: String, for table: TableName?, alternative: String = "", _ body: () throws -> Void)
    throws -> Bool
  {
    do {
      try body()
      return true
    } catch let exceeded as LockLimit.Exceeded {
      let message = "\(failure): it would be locked for more than \(exceeded.seconds) s"
      shortfalls.append(
        .init(Finding(.scrubIncomplete, message, remedy: Advice(alternative)), of: table, needsLongerLock: true))
    } catch let error as StoreError where !error.isTransient {
      fallShort("\(failure): \(error.message)", remedy: error.hint ?? "remove the cause", for: table)
    }
    return false
  }

  private func patiently<Result>(_ body: () throws -> Result) throws -> Result {
    try StoreError.retryingWhileBusy(body) { try wait($0.message) }
  }

  private func fallShort(_ message: String, remedy: Advice, for table: TableName?) {
    shortfalls.append(.init(Finding(.scrubIncomplete, message, remedy: remedy), of: table))
  }
}
