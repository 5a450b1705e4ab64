/// What a command will do with a database.
package enum StoreAccess: Sendable {
  case reading
  /// Reading, where a SQL dump will do for a database.
  case planning
  case writing
  /// Writing that is thrown away when the store closes.
  case sandbox
}
