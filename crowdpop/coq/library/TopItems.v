(** The top-item rule: a question about one item for each ranker settles every catalogue. *)
From Crowdpop Require Export Rankers.

(** A gap is c0 + the sum of coefficient * METRIC(RANKER). A term holds one ranker's part of it:
    the ranker's score, and its list of (coefficient, metric). *)
Record term (item : Type) := Term { score_of : item -> R; metrics_of : law (item -> R) }.
Arguments Term {item}.
Arguments score_of {item}.
Arguments metrics_of {item}.

Definition worth {item} (u : term item) (i : item) : R :=
  expect (metrics_of u) (fun metric => metric i).

Fixpoint total {A} (value : A -> R) (l : list A) : R :=
  match l with [] => 0 | a :: rest => value a + total value rest end.

Definition gap {item} (C : catalogue item) t c0 (terms : list (term item * ranker)) : R :=
  c0 + total (fun '(u, shows) => expect (metrics_of u) (fun m => expected C t m shows)) terms.

(** However each term's ranker picks a top item of T, the gap at those items is not negative. *)
Fixpoint at_top_items {item} (C : nat -> item) T (terms : list (term item)) (sum : R) : Prop :=
  match terms with
  | [] => 0 <= sum
  | u :: rest =>
      forall x, top (fun y => score_of u (C y)) T x -> at_top_items C T rest (sum + worth u (C x))
  end.

(** The gap has its sign on the catalogue that holds only item i. *)
Definition at_one_item {item} strict (t : item -> R) c0 (terms : list (term item)) i : Prop :=
  above_zero strict (t i) /\
  above_zero strict ((1 - t i) * (c0 + total (fun u => worth u i) terms) + t i * c0).

(** What the rule asks. Neither part depends on the number of items. *)
Definition questions {item} strict (C : catalogue item) t c0 terms : Prop :=
  (forall T, incl T (ids C) -> T <> [] -> at_top_items C T terms c0) /\
  every_item C (at_one_item strict t c0 terms).

(** * The proof *)

(** Only the empty set of targets can lose, and each single target makes up for it. *)
Lemma mean_over_targets strict t l F : l <> [] -> NoDup l ->
  (forall x, In x l -> 0 <= t x <= 1) ->
  (forall T, T <> [] -> NoDup T -> incl T l -> 0 <= F T) ->
  (forall x, In x l ->
     above_zero strict (t x) /\ above_zero strict ((1 - t x) * F [x] + t x * F [])) ->
  above_zero strict (expect (targets t l) F).
Proof.
  intros Some N; induction N as [|x l New N IH]; [easy|]. intros Chance Many One.
  rewrite expect_targets. destruct (One x (in_eq _ _)) as [Tx Ox], (Chance x (in_eq _ _)).
  destruct l as [|y l]; [destruct strict; simpl in *; lra|].
  assert (Without : above_zero strict (expect (targets t (y :: l)) F)).
  { apply IH; auto with datatypes. }
  assert (With : above_zero false (expect (targets t (y :: l)) (fun T => F (x :: T)))).
  { eapply expect_above_zero; [apply targets_distribution; auto with datatypes|].
    intros T [NT I]; apply Many; auto with datatypes. constructor; auto. }
  destruct strict; unfold above_zero in *; nra.
Qed.

Lemma total_ext {A} (f g : A -> R) l : (forall a, In a l -> f a = g a) -> total f l = total g l.
Proof. induction l; intros E; simpl; now rewrite ?E, ?IHl by auto with datatypes. Qed.

Lemma total_map {A B} (g : A -> B) f l : total f (map g l) = total (fun a => f (g a)) l.
Proof. induction l; simpl; congruence. Qed.

Lemma total_middle {A} (f : A -> R) l a m : total f (l ++ a :: m) = f a + total f (l ++ m).
Proof. induction l; simpl; lra. Qed.

Lemma total_times {A} k (f : A -> R) l : total (fun a => k * f a) l = k * total f l.
Proof. induction l; simpl; lra. Qed.

Lemma expect_total {A B} (L : law A) (f : B -> A -> R) l :
  expect L (fun a => total (fun b => f b a) l) = total (fun b => expect L (f b)) l.
Proof. induction l; simpl; [apply expect_zero|]. now rewrite expect_plus, IHl. Qed.

Lemma expected_worth {item} (C : catalogue item) t u shows :
  expect (metrics_of u) (fun m => expected C t m shows) = expected C t (worth u) shows.
Proof. unfold expected; rewrite expect_swap; apply expect_ext; intros T; apply expect_swap. Qed.

(** The gap for one user, whose targets are T. *)
Definition gap_at {item} (C : nat -> item) c0 (terms : list (term item * ranker)) T : R :=
  c0 + total (fun us => expect (snd us T) (fun x => worth (fst us) (C x))) terms.

Definition all_obey {item} (C : catalogue item) (terms : list (term item * ranker)) : Prop :=
  Forall (fun us => obeys C (score_of (fst us)) (snd us)) terms.

Section OneUser.
  Context {item : Type} (C : catalogue item) (terms : list (term item * ranker)).
  Hypothesis Obey : all_obey C terms.

  Lemma gap_at_none c0 : gap_at C c0 terms [] = c0.
  Proof.
    unfold gap_at; induction Obey as [|us l [E _] O IH]; simpl; [lra|].
    rewrite E; specialize (IH O); simpl; lra.
  Qed.

  Lemma gap_at_one c0 x : In x (ids C) ->
    gap_at C c0 terms [x] = c0 + total (fun u => worth u (C x)) (map fst terms).
  Proof.
    intros X; unfold gap_at; rewrite total_map; f_equal; apply total_ext; intros us I.
    destruct (proj1 (Forall_forall _ _) Obey us I) as [_ D].
    specialize (D [x] ltac:(easy) ltac:(now intros y [<-|[]])).
    rewrite (expect_eq D _ (fun _ => worth (fst us) (C x))), (expect_constant D); [easy|].
    now intros y [[<-|[]] _].
  Qed.

  Lemma gap_at_many T : T <> [] -> incl T (ids C) ->
    forall c0, at_top_items C T (map fst terms) c0 -> 0 <= gap_at C c0 terms T.
  Proof.
    intros N I; unfold gap_at. induction Obey as [|us l [_ D] O IH]; simpl; intros c0 Tops; [lra|].
    specialize (D T N I).
    rewrite (Rplus_comm (expect _ _)), <- Rplus_assoc, <- (expect_shift D).
    apply (expect_above_zero D false); intros x X. specialize (IH O _ (Tops x X)). simpl; lra.
  Qed.
End OneUser.

Lemma gap_by_user {item} (C : catalogue item) t c0 terms : every_item C (fun i => 0 <= t i <= 1) ->
  gap C t c0 terms = expect (targets (fun x => t (C x)) (ids C)) (gap_at C c0 terms).
Proof.
  intros Chance; unfold gap, gap_at.
  rewrite (expect_shift (targets_distribution _ _ (ids_distinct C) Chance)), expect_total.
  f_equal; apply total_ext; intros [u shows] _. now rewrite expected_worth.
Qed.

Theorem top_item_rule {item} strict (C : catalogue item) t c0 terms :
  every_item C (fun i => 0 <= t i <= 1) ->
  all_obey C terms ->
  questions strict C t c0 (map fst terms) ->
  above_zero strict (gap C t c0 terms).
Proof.
  intros Chance Obey [Many One]. rewrite gap_by_user by easy.
  apply mean_over_targets; auto using ids_inhabited, ids_distinct.
  - intros T N _ I; apply gap_at_many; auto.
  - intros x X; rewrite gap_at_none, gap_at_one by easy. now apply One.
Qed.
