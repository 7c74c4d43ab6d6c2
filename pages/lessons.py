"""Lessons: how do such comparisons go wrong?"""

import streamlit as st

from mammobench.pages.views.lessons import LESSONS
from mammobench.pages.widgets import keys, show

lesson = LESSONS[st.sidebar.radio("Lesson", list(LESSONS), key=keys.LESSON, **keys.KEPT)]
st.markdown(f"**{lesson.question}**", help=lesson.terms)
with show.plain_errors():
    shown = lesson.run()
st.sidebar.markdown(f"**In class.** {lesson.in_class}")
if shown is None:
    show.answer("Fitting the models…")
else:
    show.answer(shown.said.answer, shown.said.lead)
    show.chart(shown.figure, shown.table, lesson.title.lower().replace(" ", "-"), shown.caption)
st.success(f"**{lesson.takeaway}**", icon=":material/lightbulb:")
