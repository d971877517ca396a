def require_room_for_graphs(*a):
    pass
