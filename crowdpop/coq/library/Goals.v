(** All that an exported file needs, and the small steps between its goal and a rule. *)
From Crowdpop Require Export Certificates Exchange.

(** A model that draws each variable from a coin is a distribution. [Range] bounds the coins. *)
Ltac coins Range :=
  lazymatch goal with
  | |- distribution (bind _ _) _ =>
      apply (bind_distribution (P := fun _ => True)); [|intros ? _]; coins Range
  | |- distribution (certain _) _ => now apply certain_distribution
  | |- context [if ?parent then _ else _] => destruct parent; coins Range
  | |- _ => apply coin_distribution; clear - Range; lra
  end.

(** The goal says that a probability lies between 0 and 1. *)
Ltac between Model :=
  lazymatch goal with
  | |- _ <= conditional _ _ _ _ <= _ => apply conditional_between; exact Model
  | |- _ => apply mass_between; exact Model
  end.

Lemma first_id {item} (C : catalogue item) : In O (ids C).
Proof. apply in_seq; pose proof (inhabited C); lia. Qed.

(** Every ranker of a gap obeys its score. *)
Ltac obedient :=
  repeat (apply Forall_cons; [cbn [fst snd score_of]; unfold in_orders, by_score|]);
  lazymatch goal with
  | |- obeys _ _ random => apply random_obeys
  | |- obeys _ _ (ties_at_random _ _) => apply ties_at_random_obeys
  | |- obeys _ no_score (in_order _) =>
      apply in_order_obeys, any_order_sorts; unfold ids in *; cbn; auto
  | |- obeys _ _ (in_order _) => now apply in_order_obeys
  | |- _ => apply Forall_nil
  end.

(** Every order of a gap sorts by its score. *)
Ltac all_sorted :=
  repeat (apply Forall_cons; [try apply any_order_sorts; assumption|]); apply Forall_nil.

(** Two sums of the same terms, rearranged. The terms may need writing out to look the same. *)
Ltac rearranged :=
  unfold gap, gap_at_k, dealt_gap, worth;
  cbn [total expect map metrics_of score_of fst snd item_at with_items dealt];
  first [unfold Rdiv; ring|write_out; unfold Rdiv; ring].

(** Begin the question on top items. [Inside] says that the targets are ids. *)
Ltac top_items Inside := intros ? Inside _; cbn [at_top_items map fst].

(** The goal as typed follows from its gaps. *)
Ltac from_gaps := unfold above_zero in *; repeat apply conj; lra.

Lemma restated {strict a b} : above_zero strict a -> b = a -> above_zero strict b.
Proof. now intros ? ->. Qed.

Lemma at_least_zero a {b} : a >= 0 -> b = a -> 0 <= b.
Proof. lra. Qed.

(** Combination: a gap is the sum of two others. *)
Lemma bridge {strict a b c} :
  above_zero strict a -> above_zero false b -> c = a + b -> above_zero strict c.
Proof. destruct strict; simpl; lra. Qed.

(** The mean over groups of users, each given as (its share, its gap). *)
Lemma over_groups {strict} (groups : law R) c :
  expect groups (fun _ => 1) = 1 ->
  c = expect groups (fun g => g) ->
  Forall (fun group => 0 <= fst group <= 1 /\ above_zero strict (snd group)) groups ->
  above_zero strict c.
Proof.
  intros Total -> Each; apply (expect_above_zero (P := above_zero strict)); [|easy].
  split; [easy|]. eapply Forall_impl; [|apply Each]. simpl; tauto.
Qed.

(** Two sums of the same terms, weighted by shares of the users that add up to 1. *)
Ltac by_shares :=
  cbn [expect];
  repeat match goal with
    | |- context [expected ?C ?t ?m ?shows] => generalize (expected C t m shows)
    | |- context [expected_at ?d ?C ?t ?m ?order] => generalize (expected_at d C t m order)
    end; intros;
  write_out; unfold Rdiv; ring.

Ltac in_groups Model :=
  lazymatch goal with
  | |- _ = _ => by_shares
  | _ => repeat apply Forall_cons; try apply Forall_nil; (split; [between Model|assumption])
  end.

Section OneItem.
  Context {item : Type} {t : item -> R} {c0 : R} {terms : list (term item)} {i : item} (g : R).
  Hypothesis Gap : g = c0 + total (fun u => worth u i) terms.

  Lemma weak_at_one_item :
    0 <= t i <= 1 -> g >= 0 -> c0 >= 0 \/ (1 - t i) * g + t i * c0 >= 0 ->
    at_one_item false t c0 terms i.
  Proof. intros ? ? [|]; split; simpl; rewrite <- ?Gap; nra. Qed.

  Lemma strict_at_one_item :
    (1 - t i) * g + t i * c0 > 0 -> t i > 0 -> at_one_item true t c0 terms i.
  Proof. split; simpl; now rewrite <- ?Gap. Qed.
End OneItem.

(** Every option of [H] is one of the goal's two. *)
Ltac some_way H :=
  lazymatch type of H with
  | _ \/ _ => let Case := fresh in pose proof H as [Case|Case]; some_way Case
  | _ => first [left; exact H|right; exact H]
  end.
