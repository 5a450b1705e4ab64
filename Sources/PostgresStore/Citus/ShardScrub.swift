import StoreAPI
import Wording

/// Has every worker rewrite its shards of a table and its statistics, and judges each by its effect.
struct ShardScrub {
  private let shards: Shards
  private let limit: LockLimit

  init(_ shards: Shards, within limit: LockLimit) {
    self.shards = shards
    self.limit = limit
  }

  func perform() throws {
    try shards.server.runAlone("ANALYZE \(shards.table.sql)", lockTimeout: "30s")
    for part in try shards.leaves() {
      try rewrite(asking: part.ask) { try limit.runAlone("VACUUM FULL \(part.table.sql)") }
    }
    for catalog in ["pg_catalog.pg_statistic", "pg_catalog.pg_statistic_ext_data"] {
      try rewrite(
        asking: { try shards.askWorkers($0(catalog)) },
        by: { _ = try shards.askWorkers("VACUUM FULL \(catalog)").requiringSuccess() })
    }
    // A role that may not ask for one leaves only empty files until the next.
    _ = try shards.askWorkers("CHECKPOINT")
  }

  /// `ask` runs a query, which it gives the relation's name, wherever the relation has a copy.
  private func rewrite(asking ask: ((String) -> String) throws -> [Shards.Answer], by vacuum: () throws -> Void) throws
  {
    func standings(_ number: String) throws -> [String: (file: Substring, number: UInt32)] {
      let answers = try ask {
        "SELECT pg_relation_filenode(oid) || ' ' || \(number) FROM pg_class WHERE oid = $name$\($0)$name$::regclass"
      }
      return Dictionary(
        uniqueKeysWithValues: try answers.requiringSuccess().map {
          let words = $0.result.split(separator: " ")
          return ($0.place, (words.first ?? "", words.last.flatMap { UInt32($0) } ?? 0))
        })
    }
    let before = try standings("txid_current() % 4294967296")
    try vacuum()
    for (place, now) in try standings("relfrozenxid") {
      guard let then = before[place], now.file != then.file else {
        throw StoreError(
          .other, "\(place) was not rewritten", hint: "connect as a role that owns the database on every worker")
      }
      guard Int32(truncatingIfNeeded: now.number &- then.number) > 0 else {
        throw StoreError(.busy, "an older transaction on \(place) still needs its old rows")
      }
    }
  }
}
