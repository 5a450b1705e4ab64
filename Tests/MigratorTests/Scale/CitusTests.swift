import Foundation
import Testing

@Suite(.enabled("Citus is not installed") { try PostgresServer.has("citus") })
struct CitusTests {
  private final class Cluster {
    let app: Workspace
    let workers: [PostgresServer]

    init(_ sql: String, policy: String) throws {
      let settings = [
        "shared_preload_libraries = citus", "citus.shard_count = 4", "citus.node_conninfo = 'sslmode=disable'",
        "log_statement = all",
      ]
      workers = try (1...2).map { _ in try PostgresServer(settings: settings) }
      app = try Workspace(.postgres, "CREATE EXTENSION citus", policy: policy, on: PostgresServer(settings: settings))
      try app.execute("SELECT citus_set_coordinator_host('\(app.server?.socketFolder ?? "")', 5432)")
      for worker in workers {
        try worker.connect().execute("CREATE DATABASE \(app.name)")
        try PostgresConnection(url: worker.url(database: app.name)).execute("CREATE EXTENSION citus")
        try app.execute("SELECT citus_add_node('\(worker.socketFolder)', 5432)")
      }
      try app.execute(sql)
    }
  }

  private static let people = """
    CREATE TABLE people (id integer, tenant integer, email varchar(60), born date NOT NULL, seen timestamptz,
      PRIMARY KEY (tenant, id), UNIQUE (tenant, email));
    INSERT INTO people SELECT i, i % 7, 'hush-' || i, date '1950-01-01' + i, '2020-01-01 01:00+01' FROM \(Fixture.numbers(1500));
    """

  @Test(arguments: ["create_distributed_table('people', 'tenant')", "create_reference_table('people')"])
  func everyCommandGoesThroughTheCoordinator(_ distribution: String) throws {
    let policy = "people: {fields: [email: {lookup: {}}, born: {into: born_sealed}, seen]}"
    let cluster = try Cluster(Self.people, policy: policy)
    let app = cluster.app
    try app.execute("SELECT \(distribution)")
    try app.execute("SELECT truncate_local_data_after_distributing_table('people')")
    let all = "SELECT id, tenant, email, born, seen FROM people ORDER BY id"
    let before = try app.lines(all)
    try app.migrator("run --max-batches 1", exits: 4, saying: "--max-batches")
    try app.execute("UPDATE people SET email = 'hush-1500' WHERE id = 1500")
    try app.migrator("run --jobs 2")
    #expect(throws: SQLError.self) { try app.execute("UPDATE people SET email = 'x' WHERE tenant = 1 AND id = 1") }
    for worker in cluster.workers { #expect(try Markers.files(under: worker.dataFolder + "/base") == []) }
    try app.writeNewKey()
    try app.migrator("rotate --new-key-file new.key")
    app.environment["MIGRATOR_KEY"] = Fixture.otherKey
    #expect(try app.migrator("verify --copies").json["counts"]["sealed"] == 4500)
    #expect(try app.decryptedRows().count == 1500)
    try app.migrator("finalize --yes")
    try app.migrator("report")
    try app.migrator("rollback --all --purge")
    #expect(try app.lines(all) == before)
    for worker in cluster.workers { #expect(try !worker.log().contains("hush-7")) }
  }

  @Test func theDistributionColumnIsABlocker() throws {
    let cluster = try Cluster(
      Self.people + "SELECT create_distributed_table('people', 'tenant')", policy: "people: {fields: [tenant]}")
    #expect(try cluster.app.migrator("plan", exits: 3).blockers.contains("partition_key"))
  }
}
