import StoreAPI

/// The parts that commands are made from, wired to one store. It does nothing itself: a command takes those that it needs.
package struct OpenDatabase {
  package let reporter: Reporter
  package let ledger: Ledger
  package let vault: KeyVault
  package let tables: Tables
  package let runner: Runner
  package let snapshots: Snapshots
  package let scrubber: Scrubber
  package let owners: any Owners
  package let surveyor: Surveyor

  package init(_ store: any Store, setup: Setup, owners feature: any Owners.Type) throws {
    reporter = Reporter(setup)
    if !setup.isDryRun { store.limitLocks(to: setup.limits.maxLock) }
    ledger = Ledger(in: store, reporter: reporter)
    vault = KeyVault(setup, ledger: ledger, reporter: reporter)
    tables = try Tables(
      in: store, policy: setup.policy, ledger: ledger, vault: vault, reporter: reporter, owners: feature)
    runner = Runner(ledger: ledger, tables: tables, reporter: reporter)
    snapshots = Snapshots(setup, ledger: ledger, vault: vault, tables: tables, reporter: reporter)
    scrubber = Scrubber(ledger: ledger, tables: tables, reporter: reporter, isDryRun: setup.isDryRun)
    owners = feature.init(ledger: ledger, vault: vault, tables: tables, reporter: reporter)
    surveyor = Surveyor(
      tables: tables, owners: owners, snapshotDirectory: setup.snapshotDirectory, isDryRun: setup.isDryRun)
  }
}
