"""What is hidden and when: the editor, versions, Try it and What if."""
