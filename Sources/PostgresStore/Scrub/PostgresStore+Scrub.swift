import StoreAPI
import Wording

extension PostgresStore: ScrubStore {
  package func scrub(_ request: ScrubRequest, wait: (String) throws -> Void) throws -> ScrubResult {
    try withoutActuallyEscaping(wait) {
      let scrub = try Scrub(server: server, lockLimit: request.lockLimit, wait: $0)
      scrub.claim = claim
      return try scrub.perform(request)
    }
  }

  package func scrub(_ table: StateTable, lockLimit: Double?, wait: (String) throws -> Void) -> [Finding] {
    do {
      try withoutActuallyEscaping(wait) { try Scrub(server: server, lockLimit: lockLimit, wait: $0).perform(on: table) }
      return []
    } catch {
      let remedy = "as its owner, once older transactions have ended: VACUUM FULL \(table.sql)"
      return [.wrapsRemain(in: table.sql, because: error, remedy: Advice(remedy))]
    }
  }

  package func refreshCopies(of table: TableName) throws -> [Finding] {
    try Scrub(server: server, lockLimit: lockLimit) { throw StoreError(.busy, $0) }.refreshViews(of: table)
  }

  package func clearInterruptedScrub(of tables: [TableName]) throws {
    try Staging.dropAll(on: server)
    try Repack.clear(tables, within: LockLimit(server: server, seconds: lockLimit))
  }
}
