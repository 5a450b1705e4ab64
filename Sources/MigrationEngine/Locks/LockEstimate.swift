import StoreAPI
import Wording

/// Holds the locks of one table's plan against the limit.
struct LockEstimate {
  let limit: Double
  let catalog: Catalog

  /// A change of type cannot be made in parts: a column that was swapped in would move to the end of the table.
  func blockers(in table: TableName, among changes: [SchemaChange]) -> [Finding] {
    changes.compactMap { change in
      guard let seconds = change.seconds, seconds > limit, let field = change.edits.first?.fields.first else {
        return nil
      }
      return Finding(
        .lockTooLong, table, field,
        "must change its type, which would lock the table for \(seconds.roughSeconds), and the limit is \(limit) s",
        remedy:
          "give the field `into: \(field)_ciphertext`, which needs no such lock; or allow a longer one with \(option: .maxLock)"
      )
    }
  }

  /// Nil where the scrub's lock is the whole database's, or a brief one.
  func scrubSeconds(of bytes: Int) -> Double? {
    catalog.scrubsOnline ? nil : catalog.rewriteRate.map { Double(bytes) / $0 }
  }

  func warnings(in table: TableName, scrubbing seconds: Double?) -> [Finding] {
    guard let seconds, seconds > limit else { return [] }
    return [
      Finding(
        .lockTooLong, table, nil,
        "may take \(seconds.roughSeconds) to scrub, and the run would then end with the scrub owed",
        remedy: "install pg_repack, the extension and its client; or allow a longer lock with \(option: .maxLock)")
    ]
  }
}

extension Double {
  package var roughSeconds: String {
    self < 0.1 ? "under 0.1 s" : "about \(self < 10 ? "\((self * 10).rounded() / 10)" : Int(self).grouped) s"
  }
}
