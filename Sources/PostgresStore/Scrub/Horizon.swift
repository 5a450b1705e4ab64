/// A point in the server's history. While anything older is about, VACUUM FULL copies the old rows along with the new.
struct Horizon {
  private let server: Server
  let transaction: Int

  /// The present.
  init(on server: Server) throws {
    self.server = server
    transaction = try server.run("SELECT txid_current()").integer() & 0xFFFF_FFFF
  }

  init(at transaction: Int, on server: Server) {
    self.server = server
    self.transaction = transaction
  }

  /// A relation's file, and whether every row that died before this point has been removed from it.
  func standing(of name: String) throws -> (file: String?, isPast: Bool) {
    let query = "SELECT pg_relation_filenode(oid), \(precedes("relfrozenxid")) FROM pg_class"
    let result = try server.run([Statement("\(query) WHERE oid = $1::text::regclass", name)])
    return (result.text(), result.text(0, 1) == "t")
  }

  /// SQL for whether this point comes before a transaction id.
  private func precedes(_ id: String) -> String { "age(\(id)) < age('\(transaction)'::xid)" }

  /// Something that still holds the horizon back, in words. A writer does so from any database.
  func holder(ofCatalog isCatalog: Bool) throws -> String? {
    try server.run(
      """
      SELECT format('an older transaction is open (process %s)', pid) FROM pg_stat_activity
      WHERE pid <> pg_backend_pid() AND usesysid IS NOT NULL AND (NOT \(precedes("backend_xid"))
        OR (NOT \(precedes("backend_xmin")) AND coalesce(datname = current_database(), true)))
      UNION ALL
      SELECT format('the replication slot %s keeps old rows', slot_name) FROM pg_replication_slots
      WHERE NOT \(precedes("xmin")) OR (\(isCatalog) AND NOT \(precedes("catalog_xmin")))
      UNION ALL
      SELECT format('the prepared transaction %s is open', gid) FROM pg_prepared_xacts
      WHERE NOT \(precedes("transaction"))
      LIMIT 1
      """
    ).text()
  }
}
