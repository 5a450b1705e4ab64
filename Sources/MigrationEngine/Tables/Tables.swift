import MigrationPolicy
import StoreAPI
import Wording

/// The application's tables: what the catalog says of them, and the ways through their rows.
package final class Tables {
  package let store: any Store
  package let policy: Policy?
  package private(set) var catalog: Catalog
  package private(set) var walker: Walker

  package let ledger: Ledger
  let vault: KeyVault
  let reporter: Reporter
  let ownersFeature: any Owners.Type

  init(
    in store: any Store, policy: Policy?, ledger: Ledger, vault: KeyVault, reporter: Reporter, owners: any Owners.Type
  ) throws {
    self.store = store
    self.policy = policy
    self.ledger = ledger
    self.vault = vault
    self.reporter = reporter
    ownersFeature = owners
    walker = Walker(store: store, pacer: reporter.pacer, batchSize: 1)
    catalog = try Backoff.retrying(reporter.pacer, store.catalog)
  }

  /// What is recorded of them.
  package var state: State { ledger.state }

  var batchSize: Int { reporter.pacer.limits.batchSize ?? policy?.batchSize ?? Policy.defaultBatchSize }

  /// Reads the catalog anew, and has the ledger follow what the application has renamed or dropped.
  func load(describing describes: Bool) throws {
    walker = Walker(store: store, pacer: reporter.pacer, batchSize: batchSize)
    catalog = try store.catalog()
    guard describes else { return try ledger.follow { try $0.followDroppedPlaintext(in: store) } }

    let written = policy.map { $0.tables.map(\.name) + $0.reviewed.map(\.table) } ?? []
    var names = written.compactMap { catalog.table(named: $0.value) } + state.tables.map(\.name)
    if state.ownerKeys != nil || policy?.tables.contains(where: { $0.keyPer != nil }) == true {
      names.append(ownersFeature.tableName(in: catalog, state: state))
    }
    try catalog.describe(names, using: store)
    ledger.follow { $0.followRenames(in: policy, catalog: catalog) }
  }

  /// Describes a table again, after its schema has changed.
  @discardableResult
  package func refresh(_ name: TableName) throws -> TableCatalog {
    let table = try store.describe(name)
    catalog.tables[name] = table
    return table
  }

  /// What the tables should become under a policy: by default, the command's.
  package func planner(for policy: Policy? = nil, from state: State? = nil) throws -> Planner {
    guard let policy = policy ?? self.policy else {
      throw MigrationError(.usage, "there is no policy", hint: "name one with \(option: .policy)")
    }
    return try Planner(policy: policy, catalog: catalog, state: state ?? self.state, ownerCheck: ownersFeature.blockers)
  }

  /// The policy's entry for a table, if there is a policy.
  package func policyEntry(for table: TableName) -> TablePolicy? {
    policy?.tables.first { catalog.table(named: $0.name.value) == table }
  }

  /// The fields whose table and columns are there. The others are named in warnings.
  package func presentFields(of table: ProtectedTable) -> [ProtectedField] {
    table.fields.filter { field in
      guard let absence = catalog.absence(of: field, in: table) else { return true }
      reporter.warn(absence)
      return false
    }
  }
}
