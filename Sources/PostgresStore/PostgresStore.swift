import StoreAPI

/// A Postgres database, version 13 or later, reached directly or through a pooler in transaction mode.
package final class PostgresStore {
  /// The schema that holds the state and everything else of ours.
  static let schema = "migrator"
  /// As SQL lists them: the schemas that hold nothing of the application's.
  static let otherSchemas =
    "'information_schema', '\(schema)', 'repack', 'citus', 'citus_internal', 'columnar', 'columnar_internal'"

  let address: Address
  let access: StoreAccess
  private var current: Server?
  var claim: RunnerClaim?
  private(set) var lockLimit: Double?
  private var replicaRoleIsAllowed: Bool?

  package convenience init(url: String, access: StoreAccess) throws {
    var address = try Address(url)
    address.needsPrimary = access == .writing || access == .sandbox
    try self.init(at: address, for: access)
  }

  init(at address: Address, for access: StoreAccess) throws {
    self.access = access
    self.address = address
    current = try Server(at: address, for: access)
  }

  var server: Server {
    get throws {
      guard let current else { throw StoreError(.connectionLost, "the connection to Postgres is closed") }
      return current
    }
  }

  package func reconnect() throws {
    close()
    let server = try whileServerIsKnown { try Server(at: address, for: access) }
    if address.needsPrimary, try server.run("SELECT pg_is_in_recovery()").isTrue {
      throw StoreError(.connectionLost, "the server is a replica, and has not been promoted")
    }
    server.lockClock.limit = lockLimit
    current = server
  }

  package func limitLocks(to seconds: Double?) {
    lockLimit = seconds
    current?.lockClock.limit = seconds
  }

  package func close() { (current, claim) = (nil, nil) }

  /// A server that has let us in before and does not now is most likely restarting.
  func whileServerIsKnown<Result>(_ connect: () throws -> Result) throws -> Result {
    do {
      return try connect()
    } catch let error as StoreError where error.kind == .unusable {
      throw StoreError(.connectionLost, error.message)
    }
  }

  /// Hosted services grant this in ways of their own, so the only test is to try.
  func mayActAsReplica() throws -> Bool {
    if let replicaRoleIsAllowed { return replicaRoleIsAllowed }
    let server = try server
    do {
      try server.transaction { try server.run([Suppression.replicaRole, Suppression.usualRole]) }
      replicaRoleIsAllowed = true
    } catch let error as StoreError where error.kind == .other && error.message.contains("session_replication_role") {
      replicaRoleIsAllowed = false
    }
    return replicaRoleIsAllowed == true
  }
}
