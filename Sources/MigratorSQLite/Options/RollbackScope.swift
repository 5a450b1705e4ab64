import MigrationEngine

extension Migrator {
  /// Which migrations a rollback undoes.
  public struct RollbackScope: Sendable {
    let migrations: MigrationEngine.RollbackScope.Migrations

    private init(_ migrations: MigrationEngine.RollbackScope.Migrations) {
      self.migrations = migrations
    }

    /// The latest migration, finished or not. Once that is undone, it means nothing: it never moves on to an older one.
    public static let latest = RollbackScope(.latest)
    /// Every migration.
    public static let all = RollbackScope(.all)

    /// One migration, by its id in ``Migrator/Status``.
    public static func migration(_ id: Int) -> RollbackScope { RollbackScope(.one(id)) }
  }
}
