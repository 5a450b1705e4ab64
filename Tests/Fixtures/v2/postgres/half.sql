SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA migrator;
CREATE FUNCTION migrator.reject_plaintext() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE check_violation USING MESSAGE = 'migrator: plaintext may not be written into ' || TG_ARGV[0]; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE migrator.checkpoints (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.erasures (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.history (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.keys (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.meta (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.migrations (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE migrator.tables (
    name text NOT NULL,
    record text NOT NULL
);
CREATE TABLE public.entries (
    id integer NOT NULL,
    user_id integer,
    body text,
    encryption_version smallint DEFAULT 0 NOT NULL
);
CREATE TABLE public.people (
    id integer NOT NULL,
    email text,
    age text,
    card text,
    note bytea,
    settings text,
    encryption_version smallint DEFAULT 0 NOT NULL,
    email_bidx text,
    card_ciphertext text
);
CREATE TABLE public.user_keys (
    user_id bigint NOT NULL,
    wrapped_dek text NOT NULL,
    kek_kdf text NOT NULL,
    kdf_salt text NOT NULL,
    kdf_params text NOT NULL,
    scheme_version integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
INSERT INTO migrator.checkpoints VALUES ('encrypt/1/0', '{"isDone":false,"part":0,"phase":"encrypt","range":{"after":["int:34"],"through":["int:35"]},"rowsTotal":5,"signature":"8845f013f3c7967a","tableID":1,"tally":{"fields":[{"encrypted":3},{"encrypted":3},{"encrypted":4},{"encrypted":3},{"encrypted":2}],"problems":[],"rows":4}}');
INSERT INTO migrator.history VALUES ('2026-12-29T16:59:13.834Z fff20005', '{"command":"run","counts":{},"failedAuthentications":0,"id":"fff20005","keyID":"e762b7994e014971","notes":[],"status":"stopped","time":"2026-12-29T16:59:13.834Z","user":"root"}');
INSERT INTO migrator.meta VALUES ('format', '{"version":2}');
INSERT INTO migrator.meta VALUES ('key', '{"earlier":[],"hasUntrackedValues":false,"id":"e762b7994e014971","lookupKeyID":"1cf39eb72d121f3f","seals":0,"since":"2026-12-29T16:59:13.905Z","wrappedLookupKey":"{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"1c7b1e7061611f29\",\"iv\":\"qlTLbhIsuQZAbX_y\",\"ct\":\"lsr5mhg1J9UOeOtqZf7lt7th3RjsjNJkd9ZGaGrtYjI\",\"tag\":\"r9MkgSCpuJQBMYqy38GS7g\",\"aad\":\"bG9va3VwIDIAYmxvYg\",\"t\":\"blob\"}"}');
INSERT INTO migrator.meta VALUES ('owner_keys', '{"hasUntrackedValues":false,"isAdopted":false,"name":{"name":"user_keys","schema":"public"},"owesScrub":false}');
INSERT INTO migrator.meta VALUES ('seal', '{"mac":"f9d3946cd01cbcce088a41bdd9ff0856a9ccda4bd18fe560e226bf220c7ccdf6"}');
INSERT INTO migrator.migrations VALUES ('1', '{"fields":["people.email","people.age","people.card","people.note","people.settings","entries.body"],"id":1,"snapshot":{"bytes":826,"database":"postgres (oid 5) in the cluster 7724771634547188654","directory":"/tmp/fixture.lZL5/snapshots","file":"migration-1-bcde6d33cc94.snapshot","id":"bcde6d33cc945eda0c98aa999d87ad99","keyID":"e762b7994e014971","rows":9,"status":"ready","version":2},"startedAt":"2026-12-29T16:59:13.906Z","status":"encrypting"}');
INSERT INTO migrator.tables VALUES ('1', '{"edits":[{"fields":["email"],"isUndo":false,"kind":"widen","name":"email","type":{"base":"character varying","encoding":"text","sql":"character varying(40)"}},{"fields":["age"],"isUndo":false,"kind":"widen","name":"age","type":{"base":"integer","encoding":"int","sql":"integer"}},{"fields":["note"],"isBinary":true,"isUndo":false,"kind":"widen","name":"note","type":{"base":"text","encoding":"text","sql":"text"}},{"fields":[],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":["email"],"isUndo":false,"kind":"textColumn","name":"email_bidx"},{"fields":["card"],"isUndo":false,"kind":"textColumn","name":"card_ciphertext"},{"fields":["email"],"index":{"isUnique":true,"terms":["\"email_bidx\""]},"isUndo":false,"kind":"index","name":"people_email_bidx_key_d7c09a"}],"fields":[{"bind":"column","column":"email","context":"people.email","foreign":"report","holdsLookalikes":false,"indexColumn":"email_bidx","isListed":true,"isRollingBack":false,"lookup":{"normalize":["lowercase"]},"migration":1,"originalType":{"base":"character varying","encoding":"text","sql":"character varying(40)"},"plaintext":"kept","rowKey":["id"]},{"bind":"row","column":"age","context":"people.age","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"integer","encoding":"int","sql":"integer"},"pad":32,"plaintext":"kept","rowKey":["id"]},{"bind":"column","column":"card","context":"people.card","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"],"twin":"card_ciphertext"},{"bind":"none","column":"note","context":"people.note","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"library":{"column":"note","isSettled":false,"settings":{"downcases":false,"encoding":"raw","isDeterministic":false,"name":"cryptokit"},"table":"people"},"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]},{"bind":"column","column":"settings","context":"people.settings","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"paths":["$.pin"],"plaintext":"kept","rowKey":["id"]}],"id":1,"isGuarded":false,"key":["id"],"name":{"name":"people","schema":"public"},"owed":["validate","encrypt","scrub"],"versionColumn":"encryption_version"}');
INSERT INTO migrator.tables VALUES ('2', '{"edits":[{"fields":[],"isUndo":false,"kind":"versionColumn","name":"encryption_version"},{"fields":[],"isUndo":false,"kind":"guard","name":"migrator_guard_2","trigger":{"columns":["body"],"conditionalColumns":[],"prefixes":{},"versionColumn":"encryption_version"}}],"fields":[{"bind":"column","column":"body","context":"journal.body","foreign":"report","holdsLookalikes":false,"isListed":true,"isRollingBack":false,"migration":1,"originalType":{"base":"text","encoding":"text","sql":"text"},"plaintext":"kept","rowKey":["id"]}],"id":2,"isGuarded":true,"key":["id"],"name":{"name":"entries","schema":"public"},"owed":["encrypt","validate","scrub"],"ownerColumn":"user_id","versionColumn":"encryption_version"}');
INSERT INTO public.entries VALUES (1, 1, 'hush a', 0);
INSERT INTO public.entries VALUES (2, 2, 'hush b', 0);
INSERT INTO public.entries VALUES (3, 3, 'hush c', 0);
INSERT INTO public.entries VALUES (4, 2, 'hush d', 0);
INSERT INTO public.people VALUES (5, 'hush.five@example.com', '55', NULL, '\x687573682035', '{"pin": "hush 5"}', 0, NULL, NULL);
INSERT INTO public.people VALUES (1, '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"cQYcAEl8UQ-LthKT","ct":"wPO15VW-V0mP5M4jxzikeKX4ClY","tag":"243y4H4oBQLOGZgXRNDsUA","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256-PAD","kid":"e762b7994e014971","iv":"S0fXpSYmitjtQwa6","ct":"kz2BJbZn9vuCfvvXI1C5bbhvd5usRUBXZoeb0RQ470U","tag":"wXevpLp_e7F9OyGlVeJX-A","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADE","t":"int+pad"}', 'hush 1', '\x3664ca5c5ccdca1e3d22897f6fc8f231d3a48d6de46cdc08362c26840cdfd507bf2cd0eba2', '{"pin": "{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"e762b7994e014971\",\"iv\":\"hXK7JOg29pDdHUZm\",\"ct\":\"Htz7LL6J\",\"tag\":\"JEEPEHwOaXr2GhzbBSVPVQ\",\"aad\":\"cGVvcGxlLnNldHRpbmdzAHRleHQAJC5waW4\",\"sp\":\"y_c8Ata7PTtTCrIrVHjz8lsLYUJRUIc6U6uMwcS71wcWolp5YKN0-Q\"}", "theme": "dark"}', 1, '665be2b7bf572cafe68a3fd9ddd7ce524bc853e7004a39ee51e2f59e5384741a', '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"qsljgjnmmyaviFdQ","ct":"Iub_ftsX","tag":"-DQhLXjeTRsQk7WF0It09Q","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (2, '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"iJqHbN4ZMACvkk4H","ct":"FK6BIMq6naJbvU4TapljOdyE5nI","tag":"m66bjuQIERI5FkPJVznEcQ","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', NULL, '', '\xda472f858cb6c667bff130b939be8770cbdda460c960bb3668a253d13c1c0338', '{"pin": "{\"v\":1,\"alg\":\"AES-GCM-256\",\"kid\":\"e762b7994e014971\",\"iv\":\"KCQP05sgTqqy6D5d\",\"ct\":\"YrdBfw\",\"tag\":\"7zR1hEzZ-ZDa70YjyGvBTQ\",\"aad\":\"cGVvcGxlLnNldHRpbmdzAGpzb24AJC5waW4\",\"t\":\"json\"}"}', 1, '9c352ede1d3468125890f7e265b9a1ad25d32ba033cc7f5748babe5de9f60763', '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"HZs6jqNInibFy3Q0","ct":"","tag":"vlzavzmaYO-jwz-g6bTC9g","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (3, NULL, '{"v":1,"alg":"AES-GCM-256-PAD","kid":"e762b7994e014971","iv":"VICAhOJ808DhWN--","ct":"jjctU2h8TZfjN-l1qYIU5aJr4mqy-qwOm19hs9P4F5Y","tag":"AszqYQiC7yDShshSGTqM_A","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADM","t":"int+pad"}', 'hush 3', NULL, NULL, 1, NULL, '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"jbBOguhIAB6zs8Yh","ct":"KNjLPE5L","tag":"rnzsZVLfJ4LjcXcb4gbGpg","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
INSERT INTO public.people VALUES (4, '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"Ynhpyma1RfPVLv7i","ct":"W9-NKoZOFobD9PPg13nQWFqJ7MRC","tag":"Ax-NvwUNCHXxfgO88dtt_Q","aad":"cGVvcGxlLmVtYWlsAHRleHQ"}', '{"v":1,"alg":"AES-GCM-256-PAD","kid":"e762b7994e014971","iv":"MKa9YGjUKgtL5HLP","ct":"v0f-o0ldQwHzLVz1vMbwArdBPgiDS061VfcVpW2x750","tag":"UexaCyuryo992tojiz4LoQ","aad":"cGVvcGxlLmFnZQBpbnQrcGFkADQ","t":"int+pad"}', 'hush 4', '\x462d1274416d4a959f6f2a1ea9323452c1f404e7ea7d2e4bd2b9d67921de077054e4', '{}', 1, '589402ce98ff209440228ae95e03ff47a5457d5f73a2e492c0680e47126df4d0', '{"v":1,"alg":"AES-GCM-256","kid":"e762b7994e014971","iv":"Tu3H-xQqTRo9HoZs","ct":"Bzvr8FS9","tag":"IRRYl7t11R5Zln-ycZcDhw","aad":"cGVvcGxlLmNhcmQAdGV4dA"}');
ALTER TABLE ONLY migrator.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY migrator.tables
    ADD CONSTRAINT tables_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_email_key UNIQUE (email);
ALTER TABLE ONLY public.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.user_keys
    ADD CONSTRAINT user_keys_pkey PRIMARY KEY (user_id);
CREATE UNIQUE INDEX people_email_bidx_key_d7c09a ON public.people USING btree (email_bidx);
CREATE INDEX user_keys_substr_idx ON public.user_keys USING btree (substr(wrapped_dek, 9, 16));
CREATE TRIGGER migrator_guard_2_insert AFTER INSERT ON public.entries FOR EACH ROW WHEN (((new.encryption_version = 1) AND (NOT ((new.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text)))) EXECUTE FUNCTION migrator.reject_plaintext('an encrypted row of entries (body)');
CREATE TRIGGER migrator_guard_2_update AFTER UPDATE ON public.entries FOR EACH ROW WHEN (((NOT ((new.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text)) AND (new.body IS DISTINCT FROM old.body) AND (((old.body COLLATE "C") ~~ '{%"AES-GCM-256"%}'::text) OR ((1 = old.encryption_version) OR (1 = new.encryption_version))))) EXECUTE FUNCTION migrator.reject_plaintext('an encrypted row of entries (body)');
ALTER TABLE public.user_keys ENABLE ROW LEVEL SECURITY;
