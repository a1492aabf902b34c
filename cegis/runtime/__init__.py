"""What any program needs: errors, deadlines, safe writes, plug-ins and worker processes."""
