-- Made-up data: 30 workouts for each of 2 users. A user's id is the name of their role.
CREATE TABLE workouts (id integer PRIMARY KEY, user_id text NOT NULL, day date NOT NULL, notes text);
INSERT INTO workouts
SELECT n, CASE n % 2 WHEN 1 THEN 'diary_ann' ELSE 'diary_bob' END, DATE '2024-01-01' + (n - 1) / 2, 'hush run ' || n
FROM generate_series(1, 60) AS n;

CREATE TABLE user_keys (
  user_id text PRIMARY KEY, wrapped_dek text NOT NULL, kek_kdf text NOT NULL, kdf_salt text NOT NULL,
  kdf_params jsonb NOT NULL, scheme_version integer NOT NULL DEFAULT 1,
  created_at timestamptz NOT NULL DEFAULT now(), updated_at timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE workouts ENABLE ROW LEVEL SECURITY;
ALTER TABLE user_keys ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_rows ON workouts USING (user_id = current_user);
CREATE POLICY own_key ON user_keys USING (user_id = current_user);

CREATE ROLE diary_ann LOGIN;
CREATE ROLE diary_bob LOGIN;
GRANT SELECT, INSERT, UPDATE ON workouts, user_keys TO diary_ann, diary_bob;
