"""Expectations."""

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import square
from symgd.kernel.gram.logic import Assumed, Averaged, Lemma, Lemmas, Specialised, WellDefined
from symgd.kernel.gram.ratios import ZERO
from symgd.kernel.gram.setting import Entailed, Satisfied, Setting
from symgd.kernel.gram.statements import Inequality, Surely
from symgd.kernel.gram.substitution import mean
from tests.kernel.uses import Use
from tests.kernel.uses.gram import adding, given

NOISY = Setting(kinds={"g": "noise"})
SIZE = square(forms.element("g", ZERO, "noise"))
ROOM = Inequality(forms.Form.of(1) - SIZE)
ALWAYS, MEAN = NOISY.supposing(Surely(ROOM)), Inequality(mean(ROOM.form, ZERO))
HELPERS = adding(given(MEAN.form)), WellDefined(), Lemmas((Lemma(Satisfied(ALWAYS, ROOM)),)), adding(given(ROOM.form))
HELPERS += Specialised(Surely(ROOM), (None,)), Assumed()

# A bound at one outcome says nothing of the mean.
USES = [Use(Averaged((ROOM,), ZERO), Entailed(ALWAYS, (MEAN,)), Entailed(NOISY.supposing(ROOM), (MEAN,)), HELPERS)]
